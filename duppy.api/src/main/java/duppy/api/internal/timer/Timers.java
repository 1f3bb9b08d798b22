package duppy.api.internal.timer;

import duppy.api.internal.support.Nanos;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import java.util.function.ObjLongConsumer;

/**
 * All pending alarms. Each worker adds to a heap of its own, so socket timeouts do not make workers
 * meet at a lock; expiry merges the heaps in deadline order. Time is an argument.
 */
public final class Timers {
  private final TimerHeap[] heaps;
  private final LongConsumer onEarlier;
  private final AtomicBoolean expiring = new AtomicBoolean();

  /** No alarm is due before this. Removals leave it too early, and the next expiry corrects it. */
  private final AtomicLong earliest = new AtomicLong(Nanos.NEVER);

  /** {@code onEarlier} hears of each new alarm that is due before all the others. */
  public Timers(int workers, LongConsumer onEarlier) {
    this.onEarlier = onEarlier;
    heaps = new TimerHeap[Math.min(workers, 1 << TimerHeap.ID_BITS)];
    for (int id = 0; id < heaps.length; id++) {
      heaps[id] = new TimerHeap(id);
    }
  }

  public long earliest() {
    return earliest.get();
  }

  /** {@code worker} is the index of the caller's worker, or 0 for any other thread. */
  public void add(Alarm alarm, long deadlineNanos, int worker) {
    heaps[worker < heaps.length ? worker : worker % heaps.length].add(alarm, deadlineNanos);
    if (lowerEarliest(deadlineNanos)) {
      onEarlier.accept(deadlineNanos);
    }
  }

  /** Returns whether the alarm was pending, in which case it will not ring. */
  public boolean remove(Alarm alarm) {
    int place = alarm.place;
    return place != Alarm.NOWHERE && heaps[TimerHeap.idOf(place)].remove(alarm);
  }

  /** Rings what is due. One thread does so at a time, which keeps the order; others return. */
  public void expire(long nowNanos) {
    if (expiring.get() || !expiring.compareAndSet(false, true)) {
      return;
    }
    try {
      TimerHeap heap = firstDue();
      while (heap.ringFirst(nowNanos)) {
        heap = firstDue();
      }
    } finally {
      // Reset before reading the heaps. Pairs with add(), which fills its heap before it reads
      // this bound: one of the two lowers it.
      earliest.set(Nanos.NEVER);
      lowerEarliest(firstDue().firstDeadline());
      expiring.set(false);
    }
  }

  /** Visits each alarm with its deadline. Exact only while no alarm is added or removed. */
  public void forEach(ObjLongConsumer<Alarm> visitor) {
    for (TimerHeap heap : heaps) {
      heap.forEach(visitor);
    }
  }

  /** Removes every alarm without ringing it. */
  public void clear(ObjLongConsumer<Alarm> removed) {
    // A removal may shrink the heap; the visit goes on over the old arrays, which keep every alarm.
    forEach((alarm, deadline) -> {
      if (remove(alarm)) {
        removed.accept(alarm, deadline);
      }
    });
  }

  private TimerHeap firstDue() {
    TimerHeap first = heaps[0];
    for (int id = 1; id < heaps.length; id++) {
      if (heaps[id].firstDeadline() < first.firstDeadline()) {
        first = heaps[id];
      }
    }
    return first;
  }

  private boolean lowerEarliest(long deadlineNanos) {
    for (long seen = earliest.get(); deadlineNanos < seen; seen = earliest.get()) {
      if (earliest.compareAndSet(seen, deadlineNanos)) {
        return true;
      }
    }
    return false;
  }
}
