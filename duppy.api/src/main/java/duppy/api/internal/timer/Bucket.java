package duppy.api.internal.timer;

import java.util.function.ObjLongConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Distant timers of one window of time, unsorted, as one entry of the heap that is due before that
 * window. Most distant timers are timeouts that get cancelled, and so are never sorted at all.
 */
final class Bucket extends Timer {
  static final int CAPACITY = 1 << Place.INDEX_BITS;

  final long windowNanos;

  /** Its index in the shard's table of the buckets that take new timers. */
  final int key;

  private final @Nullable Timer[] members = new Timer[CAPACITY];
  private final long[] deadlines = new long[CAPACITY];
  private int used;
  private int live;

  Bucket(long windowNanos, int key) {
    this.windowNanos = windowNanos;
    this.key = key;
  }

  boolean isFull() {
    return used == CAPACITY;
  }

  void add(Timer timer, long deadlineNanos) {
    timer.moveTo(Place.inBucket(place, used));
    deadlines[used] = deadlineNanos;
    members[used++] = timer;
    live++;
  }

  /** Returns whether that was the last. */
  boolean remove(Timer timer) {
    members[Place.index(timer.place)] = null;
    timer.moveTo(Place.NOWHERE);
    if (--live > 0) {
      return false;
    }
    used = 0;
    return true;
  }

  void forEach(ObjLongConsumer<Timer> visitor) {
    for (int index = 0; index < CAPACITY; index++) {
      Timer member = members[index];
      if (member != null) {
        visitor.accept(member, deadlines[index]);
      }
    }
  }

  boolean anyDueBy(long limitNanos, Predicate<Timer> wanted) {
    for (int index = 0; index < used; index++) {
      Timer member = members[index];
      if (member != null && deadlines[index] <= limitNanos && wanted.test(member)) {
        return true;
      }
    }
    return false;
  }

  @Override
  void moveTo(int newPlace) {
    super.moveTo(newPlace);
    for (int index = 0; index < used && newPlace != Place.NOWHERE; index++) {
      Timer member = members[index];
      if (member != null) {
        member.moveTo(Place.inBucket(newPlace, index));
      }
    }
  }
}
