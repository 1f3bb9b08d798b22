package duppy.api.internal.timer;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.ObjLongConsumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The timers of one urgency. Each worker adds to a shard of its own, so socket timeouts do not make
 * workers meet at a lock; expiry merges the shards in deadline order.
 */
final class TimerQueue {
  private static final int STEPS_BETWEEN_CLOCK_READS = 16;

  final int urgency;
  private final TimerShard[] shards;
  private final AtomicBoolean expiring = new AtomicBoolean();

  TimerQueue(int urgency, int workers) {
    this.urgency = urgency;
    shards = new TimerShard[Math.min(workers, 1 << Place.SHARD_BITS)];
    Arrays.setAll(shards, TimerShard::new);
  }

  TimerShard shard(int worker) {
    return shards[worker < shards.length ? worker : worker % shards.length];
  }

  long firstDeadline() {
    return firstDue().firstDeadline();
  }

  /**
   * Fires a few due timers, and more until {@code clock} reaches {@code endNanos}. One thread does
   * so at a time, which keeps the order; others return.
   */
  void expire(long nowNanos, LongSupplier clock, long endNanos) {
    if (firstDeadline() > nowNanos || expiring.get() || !expiring.compareAndSet(false, true)) {
      return;
    }
    try {
      for (int steps = 1; firstDue().advance(nowNanos); steps++) {
        if (steps % STEPS_BETWEEN_CLOCK_READS == 0 && clock.getAsLong() >= endNanos) {
          return;
        }
      }
    } finally {
      expiring.set(false);
    }
  }

  void forEach(ObjLongConsumer<Timer> visitor) {
    for (TimerShard shard : shards) {
      shard.forEach(visitor);
    }
  }

  boolean anyDueBy(long limitNanos, Predicate<Timer> wanted) {
    return Stream.of(shards).anyMatch(shard -> shard.anyDueBy(limitNanos, wanted));
  }

  void clear(Consumer<Timer> removed) {
    for (TimerShard shard : shards) {
      for (Timer timer = shard.removeAny(); timer != null; timer = shard.removeAny()) {
        removed.accept(timer);
      }
    }
  }

  private TimerShard firstDue() {
    TimerShard first = shards[0];
    for (int id = 1; id < shards.length; id++) {
      if (shards[id].firstDeadline() < first.firstDeadline()) {
        first = shards[id];
      }
    }
    return first;
  }
}
