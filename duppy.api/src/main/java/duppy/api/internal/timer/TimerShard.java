package duppy.api.internal.timer;

import duppy.api.internal.platform.SpinLock;
import duppy.api.internal.support.FullHeap;
import duppy.api.internal.support.Nanos;
import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The timers under one lock: near ones in a heap, and distant ones in buckets within that heap. */
final class TimerShard {
  private static final Consumer<TimerShard> RESERVE = TimerShard::reserve;

  private static final long DISTANT_NANOS = 250 * Nanos.MILLI;

  /** A window is an eighth to a sixteenth of the delay, so each power of two has about 8 in use. */
  private static final int WINDOW_BITS = 4;

  /** A failed allocation costs a full collection, so it is not tried again at once. */
  private static final long RETRY_NANOS = 250 * Nanos.MILLI;

  private final SpinLock lock = new SpinLock();
  private final int id;
  private final TimerHeap heap;
  private final @Nullable Bucket[] open = new Bucket[Long.SIZE << WINDOW_BITS];

  /** Made ahead, since a bucket that has left the heap must not fail to unpack. */
  private final ObjLongConsumer<Timer> addToHeap;

  private long added;
  private long noRoomUntilNanos = Long.MIN_VALUE;

  /** Written under the lock; read without it. */
  private volatile long firstDeadline = Nanos.NEVER;

  TimerShard(int id) {
    this.id = id;
    heap = new TimerHeap(id);
    addToHeap = heap::add;
  }

  long firstDeadline() {
    return firstDeadline;
  }

  void add(Timer timer, long deadlineNanos, long nowNanos) {
    lock.lock();
    try {
      timer.order = added++;
      long delay = deadlineNanos - nowNanos;
      boolean distant = delay >= DISTANT_NANOS && deadlineNanos != Nanos.NEVER;
      Bucket bucket = distant ? bucketFor(deadlineNanos, delay) : null;
      if (bucket != null) {
        bucket.add(timer, deadlineNanos);
      } else {
        heap.add(timer, deadlineNanos);
        publishFirst();
      }
    } finally {
      lock.unlock();
    }
  }

  @SuppressWarnings("ReferenceEquality")
  boolean remove(Timer timer) {
    lock.lock();
    try {
      int place = timer.place;
      if (place == Place.NOWHERE || Place.shard(place) != id) {
        return false;
      }
      int slot = Place.slot(place);
      if (Place.isInBucket(place)) {
        Bucket bucket = (Bucket) heap.timerIn(slot);
        // An open bucket stays though empty: the next timeout is likely to need it.
        if (!bucket.remove(timer) || open[bucket.key] == bucket) {
          return true;
        }
      }
      heap.remove(slot);
      publishFirst();
      return true;
    } finally {
      lock.unlock();
    }
  }

  /** Fires the first timer, or unpacks the first bucket, if it is due by {@code limitNanos}. */
  boolean advance(long limitNanos) {
    long deadline;
    Timer timer;
    lock.lock();
    try {
      deadline = heap.firstDeadline();
      if (heap.isEmpty() || deadline > limitNanos) {
        return false;
      }
      if (heap.first() instanceof Bucket && !findsRoomToUnpack(limitNanos)) {
        heap.add(heap.removeFirst(), noRoomUntilNanos);
        return true;
      }
      timer = heap.removeFirst();
      if (timer instanceof Bucket bucket) {
        unpack(bucket);
        return true;
      }
    } finally {
      publishFirst();
      lock.unlock();
    }
    timer.fire(deadline);
    return true;
  }

  /** Visits the timers without the lock, so it may miss or misdate those that move meanwhile. */
  void forEach(ObjLongConsumer<Timer> visitor) {
    Consumer<ObjLongConsumer<Timer>> view;
    lock.lock();
    try {
      view = heap.view();
    } finally {
      lock.unlock();
    }
    view.accept((timer, deadline) -> {
      if (timer instanceof Bucket bucket) {
        bucket.forEach(visitor);
      } else {
        visitor.accept(timer, deadline);
      }
    });
  }

  boolean anyDueBy(long limitNanos, Predicate<Timer> wanted) {
    lock.lock();
    try {
      return heap.anyDueBy(
          0,
          limitNanos,
          timer ->
              timer instanceof Bucket bucket
                  ? bucket.anyDueBy(limitNanos, wanted)
                  : wanted.test(timer));
    } finally {
      lock.unlock();
    }
  }

  /** Removes and returns any one timer, or null if there is none. */
  @Nullable Timer removeAny() {
    lock.lock();
    try {
      while (!heap.isEmpty()) {
        heap.reserve(Bucket.CAPACITY);
        Timer timer = heap.removeLast();
        if (!(timer instanceof Bucket bucket)) {
          return timer;
        }
        unpack(bucket);
      }
      return null;
    } finally {
      publishFirst();
      lock.unlock();
    }
  }

  private @Nullable Bucket bucketFor(long deadlineNanos, long delayNanos) {
    int shift = Long.SIZE - Long.numberOfLeadingZeros(delayNanos) - WINDOW_BITS;
    long window = deadlineNanos >>> shift;
    int key = shift << WINDOW_BITS | (int) (window & ((1 << WINDOW_BITS) - 1));
    Bucket bucket = open[key];
    if (bucket != null && bucket.windowNanos == window << shift && !bucket.isFull()) {
      return bucket;
    }
    if (heap.capacity() > Place.MOST_BUCKET_SLOTS / 2) {
      return null;
    }
    bucket = new Bucket(window << shift, key);
    bucket.order = added++;
    // Each bucket is due at a random time in the previous window, so unpacking is spread out.
    long lead = 1 + ((bucket.order * 0x9E3779B97F4A7C15L) >>> (Long.SIZE - shift));
    heap.add(bucket, bucket.windowNanos - lead);
    publishFirst();
    open[key] = bucket;
    return bucket;
  }

  private boolean findsRoomToUnpack(long nowNanos) {
    if (nowNanos < noRoomUntilNanos) {
      return false;
    }
    long began = System.nanoTime();
    boolean found = FullHeap.attempt(RESERVE, this);
    if (!found) {
      // The collection may itself outlast the pause.
      noRoomUntilNanos = Nanos.after(nowNanos, System.nanoTime() - began + RETRY_NANOS);
    }
    return found;
  }

  private void reserve() {
    heap.reserve(Bucket.CAPACITY);
  }

  @SuppressWarnings("ReferenceEquality")
  private void unpack(Bucket bucket) {
    if (open[bucket.key] == bucket) {
      open[bucket.key] = null;
    }
    bucket.forEach(addToHeap);
  }

  private void publishFirst() {
    long first = heap.firstDeadline();
    if (first != firstDeadline) {
      firstDeadline = first;
    }
  }
}
