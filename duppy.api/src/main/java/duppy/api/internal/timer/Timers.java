package duppy.api.internal.timer;

import duppy.api.internal.support.Nanos;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * All pending alarms. Each level of urgency has its own order, and expiry works in short slices, so
 * a flood of due alarms does not hold up a more urgent one.
 */
public final class Timers {
  /** One for Immediate work, and one for each rank. */
  public static final int LEVELS = 1 + Long.SIZE;

  private static final long SLICE_NANOS = 20 * Nanos.MICRO;

  private final int workers;
  private final LongSupplier clock;
  private final LongConsumer onEarlier;
  private final AtomicReferenceArray<@Nullable TimerLevel> byLevel =
      new AtomicReferenceArray<>(LEVELS);

  /** The levels that have ever had an alarm, the most urgent first. */
  @SuppressWarnings("VolatileArrayField") // Copied on write.
  private volatile TimerLevel[] inUse = new TimerLevel[0];

  /** No alarm is due before this. Removals leave it too early, and the next expiry corrects it. */
  private final AtomicLong earliest = new AtomicLong(Nanos.NEVER);

  /**
   * {@code clock} only measures the slices. {@code onEarlier} hears whenever a new alarm brings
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
  public void add(Alarm alarm, long deadlineNanos, long nowNanos, int worker) {
    TimerShard shard = levelOf(alarm).shard(worker);
    shard.add(alarm, deadlineNanos, nowNanos);
    long first = shard.firstDeadline();
    if (lowerEarliest(first)) {
      onEarlier.accept(first);
    }
  }

  /** Returns whether the alarm was pending, in which case it will not ring. */
  public boolean remove(Alarm alarm) {
    int place = alarm.place;
    return place != Place.NOWHERE && levelOf(alarm).shard(Place.shard(place)).remove(alarm);
  }

  /** Rings what is due, for one slice. If some are left, {@link #earliest} stays in the past. */
  public void expire(long nowNanos) {
    try {
      for (TimerLevel level : inUse) {
        level.expire(nowNanos, clock, Nanos.after(nowNanos, SLICE_NANOS));
      }
    } finally {
      // Reset before reading the shards. Pairs with add(), which fills its shard before it reads
      // this bound: one of the two lowers it.
      earliest.set(Nanos.NEVER);
      for (TimerLevel level : inUse) {
        lowerEarliest(level.firstDeadline());
      }
    }
  }

  /** Visits each alarm with its deadline. Exact only while no alarm is added or removed. */
  public void forEach(ObjLongConsumer<Alarm> visitor) {
    for (TimerLevel level : inUse) {
      level.forEach(visitor);
    }
  }

  /** Removes every alarm without ringing it. */
  public void clear(Consumer<Alarm> removed) {
    for (TimerLevel level : inUse) {
      level.clear(removed);
    }
  }

  private TimerLevel levelOf(Alarm alarm) {
    TimerLevel known = byLevel.get(alarm.level());
    return known != null ? known : addLevel(alarm.level());
  }

  private synchronized TimerLevel addLevel(int index) {
    TimerLevel level = byLevel.get(index);
    if (level == null) {
      level = new TimerLevel(index, workers);
      TimerLevel[] longer = Arrays.copyOf(inUse, inUse.length + 1);
      int position = inUse.length;
      for (; position > 0 && longer[position - 1].level > index; position--) {
        longer[position] = longer[position - 1];
      }
      longer[position] = level;
      // Expiry must find the level before any alarm is in it.
      inUse = longer;
      byLevel.set(index, level);
    }
    return level;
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
