package duppy.api.internal.admission;

import duppy.api.internal.queue.Partitions;
import duppy.api.internal.queue.PriorityLevel;
import java.util.concurrent.atomic.AtomicIntegerArray;
import org.jspecify.annotations.Nullable;

/**
 * The places that are held away from their workers. A worker starts only what is more urgent than
 * all of its own, so no rank ever runs more than one job for each worker.
 *
 * <p>It is changed under the chooser's lock. The public methods need no lock.
 */
public final class Places {
  // A worker's summary is 0 while it has none. Its low bits count the ranks that it may not start.
  private static final int CLOSED_RANKS = 127;
  private static final int ANY = 128;
  private static final int TASK = 256;
  private static final int WAITER = 512;

  private final AtomicIntegerArray summaries = new AtomicIntegerArray(Partitions.MOST_WORKERS + 1);

  volatile @Nullable Place newest;

  Places() {}

  public boolean any() {
    return newest != null;
  }

  public boolean any(int worker) {
    return summaries.get(worker) != 0;
  }

  /** Returns whether a task of that worker is still running elsewhere. */
  public boolean hasTask(int worker) {
    return (summaries.get(worker) & TASK) != 0;
  }

  public boolean hasWaiter(int worker) {
    return (summaries.get(worker) & WAITER) != 0;
  }

  /** A hint of whether {@code worker} could start a job of {@code rank}, were {@code own} free. */
  public boolean isOpen(int worker, int rank, @Nullable Place own) {
    for (Place place = newest; place != null; place = place.older) {
      if (place.worker == worker && !place.isOpen && place.rank <= rank && !place.equals(own)) {
        return false;
      }
    }
    return true;
  }

  /** A hint. */
  public boolean anyRunsAt(int rank) {
    for (Place place = newest; place != null; place = place.older) {
      if (place.rank == rank && place.isRunning()) {
        return true;
      }
    }
    return false;
  }

  /** Returns the bitmap of the ranks that {@code worker} may start. */
  long openRanks(int worker) {
    int closed = summaries.get(worker) & CLOSED_RANKS;
    return closed == PriorityLevel.RANKS ? 0 : -1L >>> closed;
  }

  void add(Place place) {
    place.older = newest;
    newest = place;
    summarize(place.worker);
  }

  void remove(Place place) {
    Place younger = null;
    for (Place each = newest; each != null && !each.equals(place); each = each.older) {
      younger = each;
    }
    if (younger == null) {
      newest = place.older;
    } else {
      younger.older = place.older;
    }
    summarize(place.worker);
  }

  void setOpen(Place place, boolean open) {
    place.isOpen = open;
    summarize(place.worker);
  }

  /** Returns the rank of a worker's most urgent job that runs elsewhere, or 64. */
  int runningRank(int worker) {
    int rank = PriorityLevel.RANKS;
    for (Place place = newest; place != null; place = place.older) {
      rank = place.worker == worker && place.isRunning() ? Math.min(rank, place.rank) : rank;
    }
    return rank;
  }

  private void summarize(int worker) {
    int flags = 0;
    int closed = 0;
    for (Place place = newest; place != null; place = place.older) {
      if (place.worker == worker) {
        flags |= ANY | (place.isTask ? TASK : 0) | (place.waiter != null ? WAITER : 0);
        closed = place.isOpen ? closed : Math.max(closed, PriorityLevel.RANKS - place.rank);
      }
    }
    summaries.set(worker, flags | closed);
  }
}
