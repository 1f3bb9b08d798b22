package duppy.api.internal.timer;

import duppy.api.internal.support.Nanos;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.ObjLongConsumer;

/**
 * All pending alarms. Each worker adds to a shard of its own, so socket timeouts do not make
 * workers meet at a lock; expiry merges the shards in deadline order. Time is an argument.
 */
public final class Timers {
  private final TimerShard[] shards;
  private final LongConsumer onEarlier;
  private final AtomicBoolean expiring = new AtomicBoolean();

  /** No alarm is due before this. Removals leave it too early, and the next expiry corrects it. */
  private final AtomicLong earliest = new AtomicLong(Nanos.NEVER);

  /** {@code onEarlier} hears whenever a new alarm brings {@link #earliest} forward. */
  public Timers(int workers, LongConsumer onEarlier) {
    this.onEarlier = onEarlier;
    shards = new TimerShard[Math.min(workers, 1 << Place.SHARD_BITS)];
    for (int id = 0; id < shards.length; id++) {
      shards[id] = new TimerShard(id);
    }
  }

  public long earliest() {
    return earliest.get();
  }

  /** {@code worker} is the index of the caller's worker, or 0 for any other thread. */
  public void add(Alarm alarm, long deadlineNanos, long nowNanos, int worker) {
    TimerShard shard = shards[worker < shards.length ? worker : worker % shards.length];
    shard.add(alarm, deadlineNanos, nowNanos);
    long first = shard.firstDeadline();
    if (lowerEarliest(first)) {
      onEarlier.accept(first);
    }
  }

  /** Returns whether the alarm was pending, in which case it will not ring. */
  public boolean remove(Alarm alarm) {
    int place = alarm.place;
    return place != Place.NOWHERE && shards[Place.shard(place)].remove(alarm);
  }

  /** Rings what is due. One thread does so at a time, which keeps the order; others return. */
  public void expire(long nowNanos) {
    if (expiring.get() || !expiring.compareAndSet(false, true)) {
      return;
    }
    try {
      TimerShard shard = firstDue();
      while (shard.advance(nowNanos)) {
        shard = firstDue();
      }
    } finally {
      // Reset before reading the shards. Pairs with add(), which fills its shard before it reads
      // this bound: one of the two lowers it.
      earliest.set(Nanos.NEVER);
      lowerEarliest(firstDue().firstDeadline());
      expiring.set(false);
    }
  }

  /** Visits each alarm with its deadline. Exact only while no alarm is added or removed. */
  public void forEach(ObjLongConsumer<Alarm> visitor) {
    for (TimerShard shard : shards) {
      shard.forEach(visitor);
    }
  }

  /** Removes every alarm without ringing it. */
  public void clear(Consumer<Alarm> removed) {
    for (TimerShard shard : shards) {
      for (Alarm alarm = shard.removeAny(); alarm != null; alarm = shard.removeAny()) {
        removed.accept(alarm);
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

  private boolean lowerEarliest(long deadlineNanos) {
    for (long seen = earliest.get(); deadlineNanos < seen; seen = earliest.get()) {
      if (earliest.compareAndSet(seen, deadlineNanos)) {
        return true;
      }
    }
    return false;
  }
}
