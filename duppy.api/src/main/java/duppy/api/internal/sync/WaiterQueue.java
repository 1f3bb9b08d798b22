package duppy.api.internal.sync;

import duppy.api.internal.queue.PriorityLevel;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Waiters by rank, and then by age. The caller guards it. */
final class WaiterQueue<W extends WaiterQueue.Place> {
  /** A waiter's place in one queue at most. */
  static class Place {
    private int rank;
    private long age;
  }

  /** The rank of a thread outside the scheduler, and of an empty queue. */
  static final int LAST = PriorityLevel.RANKS;

  private static final Comparator<Place> ORDER =
      Comparator.<Place>comparingInt(place -> place.rank).thenComparingLong(place -> place.age);

  private final NavigableSet<W> waiters = new TreeSet<>(ORDER);
  private long added;

  void add(W waiter, int rank) {
    Place place = waiter;
    place.rank = rank;
    place.age = ++added;
    waiters.add(waiter);
  }

  /** A waiter keeps its age. */
  void changeRank(W waiter, int rank) {
    Place place = waiter;
    if (place.rank != rank && waiters.remove(waiter)) {
      place.rank = rank;
      waiters.add(waiter);
    }
  }

  void remove(W waiter) {
    waiters.remove(waiter);
  }

  @Nullable W takeFirst() {
    return waiters.pollFirst();
  }

  int firstRank() {
    return waiters.isEmpty() ? LAST : ((Place) waiters.first()).rank;
  }

  boolean isEmpty() {
    return waiters.isEmpty();
  }

  List<W> toList() {
    return List.copyOf(waiters);
  }
}
