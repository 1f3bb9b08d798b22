package duppy.api.internal.timer;

import duppy.api.internal.support.Nanos;
import java.util.Arrays;
import java.util.Comparator;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import java.util.function.ObjLongConsumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All pending timers. Each urgency has its own queue, and expiry works in short slices, so a flood
 * of due timers does not hold up a more urgent one.
 */
public final class Timers {
  /** One for Immediate work, and one for each rank. */
  public static final int URGENCIES = 1 + Long.SIZE;

  private static final long SLICE_NANOS = 20 * Nanos.MICRO;

  private final int workers;
  private final LongSupplier clock;
  private final LongConsumer onEarlier;
  private final AtomicReferenceArray<@Nullable TimerQueue> byUrgency =
      new AtomicReferenceArray<>(URGENCIES);

  /** The queues that have ever had a timer, the most urgent first. */
  @SuppressWarnings("VolatileArrayField") // Copied on write.
  private volatile TimerQueue[] inUse = new TimerQueue[0];

  /** No timer is due before this. Removals leave it too early, and the next expiry corrects it. */
  private final AtomicLong earliest = new AtomicLong(Nanos.NEVER);

  /**
   * {@code clock} only measures the slices. {@code onEarlier} hears whenever a new timer brings
   * {@link #earliest} forward.
   */
  public Timers(int workers, LongSupplier clock, LongConsumer onEarlier) {
    this.workers = workers;
    this.clock = clock;
    this.onEarlier = onEarlier;
  }

  public long earliest() {
    return earliest.get();
  }

  /** {@code worker} is the index of the caller's worker, or 0 for any other thread. */
  public void add(Timer timer, long deadlineNanos, long nowNanos, int worker) {
    TimerShard shard = queueOf(timer).shard(worker);
    shard.add(timer, deadlineNanos, nowNanos);
    long first = shard.firstDeadline();
    if (lowerEarliest(first)) {
      onEarlier.accept(first);
    }
  }

  /** Returns whether the timer was pending, in which case it will not fire. */
  public boolean remove(Timer timer) {
    int place = timer.place;
    return place != Place.NOWHERE && queueOf(timer).shard(Place.shard(place)).remove(timer);
  }

  /** Fires what is due, for one slice. If some are left, {@link #earliest} stays in the past. */
  public void expire(long nowNanos) {
    try {
      for (TimerQueue queue : inUse) {
        queue.expire(nowNanos, clock, Nanos.after(nowNanos, SLICE_NANOS));
      }
    } finally {
      // Reset before reading the shards. Pairs with add(), which fills its shard before it reads
      // this bound: one of the two lowers it.
      earliest.set(Nanos.NEVER);
      for (TimerQueue queue : inUse) {
        lowerEarliest(queue.firstDeadline());
      }
    }
  }

  /** A hint of whether {@link #expire} has something to do for an urgency below {@code urgency}. */
  public boolean hasDue(int urgency, long nowNanos) {
    return earliestBelow(urgency) <= nowNanos;
  }

  /** No timer of an urgency below {@code urgency} is due before this. */
  public long earliestBelow(int urgency) {
    long first = Nanos.NEVER;
    for (TimerQueue queue : inUse) {
      if (queue.urgency < urgency) {
        first = Math.min(first, queue.firstDeadline());
      }
    }
    return first;
  }

  /** Returns whether a timer that is due by then is {@code wanted}, which is asked under a lock. */
  public boolean anyDueBy(long limitNanos, Predicate<Timer> wanted) {
    return Stream.of(inUse).anyMatch(queue -> queue.anyDueBy(limitNanos, wanted));
  }

  /** Visits each timer with its deadline. Exact only while no timer is added or removed. */
  public void forEach(ObjLongConsumer<Timer> visitor) {
    for (TimerQueue queue : inUse) {
      queue.forEach(visitor);
    }
  }

  /** Removes every timer without firing it. */
  public void clear(Consumer<Timer> removed) {
    for (TimerQueue queue : inUse) {
      queue.clear(removed);
    }
  }

  private TimerQueue queueOf(Timer timer) {
    TimerQueue known = byUrgency.get(timer.urgency());
    return known != null ? known : addQueue(timer.urgency());
  }

  private synchronized TimerQueue addQueue(int index) {
    TimerQueue queue = byUrgency.get(index);
    if (queue == null) {
      queue = new TimerQueue(index, workers);
      Stream<TimerQueue> queues = Stream.concat(Arrays.stream(inUse), Stream.of(queue));
      // Expiry must find the queue before any timer is in it.
      inUse =
          queues.sorted(Comparator.comparingInt(each -> each.urgency)).toArray(TimerQueue[]::new);
      byUrgency.set(index, queue);
    }
    return queue;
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
