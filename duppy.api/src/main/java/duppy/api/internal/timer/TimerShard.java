package duppy.api.internal.timer;

import duppy.api.internal.support.Nanos;
import duppy.api.internal.support.SpinLock;
import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/** The alarms under one lock: near ones in a heap, and distant ones in bundles within that heap. */
final class TimerShard {
  private static final long DISTANT_NANOS = 250 * Nanos.MILLI;

  /** A window is an eighth to a sixteenth of the delay, so each power of two has about 8 in use. */
  private static final int WINDOW_BITS = 4;

  /** A failed allocation costs a full collection, so it is not tried again at once. */
  private static final long RETRY_NANOS = 250 * Nanos.MILLI;

  private final SpinLock lock = new SpinLock();
  private final int id;
  private final TimerHeap heap;
  private final @Nullable Bundle[] open = new Bundle[Long.SIZE << WINDOW_BITS];

  /** Made ahead, since a bundle that has left the heap must not fail to unpack. */
  private final ObjLongConsumer<Alarm> addToHeap;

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

  void add(Alarm alarm, long deadlineNanos, long nowNanos) {
    lock.lock();
    try {
      alarm.order = added++;
      long delay = deadlineNanos - nowNanos;
      boolean distant = delay >= DISTANT_NANOS && deadlineNanos != Nanos.NEVER;
      Bundle bundle = distant ? bundleFor(deadlineNanos, delay) : null;
      if (bundle != null) {
        bundle.add(alarm, deadlineNanos);
      } else {
        heap.add(alarm, deadlineNanos);
        publishFirst();
      }
    } finally {
      lock.unlock();
    }
  }

  @SuppressWarnings("ReferenceEquality")
  boolean remove(Alarm alarm) {
    lock.lock();
    try {
      int place = alarm.place;
      if (place == Place.NOWHERE || Place.shard(place) != id) {
        return false;
      }
      int slot = Place.slot(place);
      if (Place.isInBundle(place)) {
        Bundle bundle = (Bundle) heap.alarmIn(slot);
        // An open bundle stays though empty: the next timeout is likely to need it.
        if (!bundle.remove(alarm) || open[bundle.key] == bundle) {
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

  /** Rings the first alarm, or unpacks the first bundle, if it is due by {@code limitNanos}. */
  boolean advance(long limitNanos) {
    long deadline;
    Alarm alarm;
    lock.lock();
    try {
      deadline = heap.firstDeadline();
      if (heap.isEmpty() || deadline > limitNanos) {
        return false;
      }
      if (heap.first() instanceof Bundle && !findsRoomToUnpack(limitNanos)) {
        heap.add(heap.removeFirst(), noRoomUntilNanos);
        return true;
      }
      alarm = heap.removeFirst();
      if (alarm instanceof Bundle bundle) {
        unpack(bundle);
        return true;
      }
    } finally {
      publishFirst();
      lock.unlock();
    }
    alarm.ring(deadline);
    return true;
  }

  /** Visits the alarms without the lock, so it may miss or misdate those that move meanwhile. */
  void forEach(ObjLongConsumer<Alarm> visitor) {
    Consumer<ObjLongConsumer<Alarm>> view;
    lock.lock();
    try {
      view = heap.view();
    } finally {
      lock.unlock();
    }
    view.accept((alarm, deadline) -> {
      if (alarm instanceof Bundle bundle) {
        bundle.forEach(visitor);
      } else {
        visitor.accept(alarm, deadline);
      }
    });
  }

  /** Removes and returns any one alarm, or null if there is none. */
  @Nullable Alarm removeAny() {
    lock.lock();
    try {
      while (!heap.isEmpty()) {
        heap.reserve(Bundle.CAPACITY);
        Alarm alarm = heap.removeLast();
        if (!(alarm instanceof Bundle bundle)) {
          return alarm;
        }
        unpack(bundle);
      }
      return null;
    } finally {
      publishFirst();
      lock.unlock();
    }
  }

  private @Nullable Bundle bundleFor(long deadlineNanos, long delayNanos) {
    int shift = Long.SIZE - Long.numberOfLeadingZeros(delayNanos) - WINDOW_BITS;
    long window = deadlineNanos >>> shift;
    int key = shift << WINDOW_BITS | (int) (window & ((1 << WINDOW_BITS) - 1));
    Bundle bundle = open[key];
    if (bundle != null && bundle.windowNanos == window << shift && !bundle.isFull()) {
      return bundle;
    }
    if (heap.capacity() > Place.MOST_BUNDLE_SLOTS / 2) {
      return null;
    }
    bundle = new Bundle(window << shift, key);
    bundle.order = added++;
    // The bundles of a window come up scattered over the one before it, never in a burst.
    long lead = 1 + ((bundle.order * 0x9E3779B97F4A7C15L) >>> (Long.SIZE - shift));
    heap.add(bundle, bundle.windowNanos - lead);
    publishFirst();
    open[key] = bundle;
    return bundle;
  }

  private boolean findsRoomToUnpack(long nowNanos) {
    if (nowNanos < noRoomUntilNanos) {
      return false;
    }
    long began = System.nanoTime();
    try {
      heap.reserve(Bundle.CAPACITY);
      return true;
    } catch (OutOfMemoryError full) {
      // The collection may itself outlast the pause.
      noRoomUntilNanos = Nanos.after(nowNanos, System.nanoTime() - began + RETRY_NANOS);
      return false;
    }
  }

  @SuppressWarnings("ReferenceEquality")
  private void unpack(Bundle bundle) {
    if (open[bundle.key] == bundle) {
      open[bundle.key] = null;
    }
    bundle.forEach(addToHeap);
  }

  private void publishFirst() {
    long first = heap.firstDeadline();
    if (first != firstDeadline) {
      firstDeadline = first;
    }
  }
}
