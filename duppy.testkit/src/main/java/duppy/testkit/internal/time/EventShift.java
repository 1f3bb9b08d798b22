package duppy.testkit.internal.time;

import duppy.api.internal.engine.Core;
import duppy.api.internal.support.Nanos;
import org.jspecify.annotations.Nullable;

/**
 * When the event thread gets to run. Left alone it would wake every few milliseconds for ever,
 * which would make long tests slow and hide every deadlock. But it has work only during a stop or
 * while a task is blocked, and ever less of it the longer nothing else moves.
 */
final class EventShift {
  /** Its rounds may come late by this fraction of the time for which nothing else has run. */
  private static final int SLACK = 32;

  private @Nullable Actor actor;
  private boolean wasNeeded;
  private long lastRoundNanos;
  private long othersRanNanos;

  void assign(Actor eventThread) {
    actor = eventThread;
  }

  boolean isAssignedTo(Actor other) {
    return other.equals(actor);
  }

  void noteTurn(Actor chosen, boolean needed, long nowNanos) {
    if (isAssignedTo(chosen)) {
      wasNeeded = needed;
      lastRoundNanos = nowNanos;
    } else {
      othersRanNanos = nowNanos;
    }
  }

  long dueNanos(long askedNanos, boolean needed, Core core) {
    if (!needed) {
      // One last round lets it see that the stall or the saturation is over.
      return wasNeeded ? askedNanos : Nanos.NEVER;
    }
    long quietNanos = lastRoundNanos - othersRanNanos;
    if (quietNanos <= 0) {
      return askedNanos;
    }
    long longestWatch = Math.max(core.settings.growAfterNanos(), core.settings.stallAfterNanos());
    boolean hasSeenAll = quietNanos / 2 > Nanos.after(longestWatch, Nanos.SECOND);
    long relaxed = hasSeenAll ? Nanos.NEVER : Nanos.after(lastRoundNanos, quietNanos / SLACK);
    // Until a stop, it also rings the timers while every worker is blocked.
    long timer = core.lifecycle.isClosed() ? Nanos.NEVER : core.timers.earliest();
    return Math.max(askedNanos, Math.min(relaxed, timer));
  }
}
