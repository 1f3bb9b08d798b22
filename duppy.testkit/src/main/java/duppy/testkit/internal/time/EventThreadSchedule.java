package duppy.testkit.internal.time;

import duppy.api.internal.engine.EngineView;
import duppy.api.internal.support.Nanos;
import org.jspecify.annotations.Nullable;

/**
 * When the event thread gets to run. Left alone it would wake every few milliseconds for ever,
 * which would make long tests slow and hide every deadlock. But it has work only during a stop or
 * while a task is blocked, and ever less of it the longer nothing else moves.
 */
final class EventThreadSchedule {
  /** Its rounds may come late by this fraction of the time for which nothing else has run. */
  private static final int SLACK = 32;

  private @Nullable SimulatedThread simulated;
  private boolean wasNeeded;
  private long lastRoundNanos;
  private long othersRanNanos;

  void assign(SimulatedThread eventThread) {
    simulated = eventThread;
  }

  boolean isAssignedTo(SimulatedThread other) {
    return other.equals(simulated);
  }

  void noteChoice(SimulatedThread chosen, boolean needed, long nowNanos) {
    if (isAssignedTo(chosen)) {
      wasNeeded = needed;
      lastRoundNanos = nowNanos;
    } else {
      othersRanNanos = nowNanos;
    }
  }

  long dueNanos(long askedNanos, boolean needed, EngineView engine) {
    if (!needed) {
      // One last round lets it see that the stall or the saturation is over.
      return wasNeeded ? askedNanos : Nanos.NEVER;
    }
    long quietNanos = lastRoundNanos - othersRanNanos;
    if (quietNanos <= 0) {
      return askedNanos;
    }
    long longestWatch = engine.longestWatchNanos();
    boolean hasSeenAll = quietNanos / 2 > Nanos.after(longestWatch, Nanos.SECOND);
    long relaxed = hasSeenAll ? Nanos.NEVER : Nanos.after(lastRoundNanos, quietNanos / SLACK);
    // Until a stop, it also fires the timers while every worker is blocked.
    long timer = engine.state().isClosed() ? Nanos.NEVER : engine.timers().earliest();
    return Math.max(askedNanos, Math.min(relaxed, timer));
  }
}
