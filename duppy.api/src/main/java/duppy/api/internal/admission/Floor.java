package duppy.api.internal.admission;

import duppy.api.internal.queue.Job;
import duppy.api.internal.support.Nanos;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The time that the starved jobs of one class share, oldest first and one at a time. The chooser's
 * lock guards it.
 */
final class Floor {
  private static final long LONGEST_WAIT_FOR_PLACE_NANOS = 100 * Nanos.MILLI;

  /** The floor is one part in so many of the workers' time. */
  static final int PARTS = 20;

  /** A job that never ends may be waiting for the next one, so it counts for this long at most. */
  static final long LONGEST_TURN_NANOS = Nanos.SECOND;

  private static final long LONGEST_PAUSE_NANOS = 2 * Nanos.SECOND;

  /** The job whose turn it is. Read without the lock, by whoever has run a job. */
  volatile @Nullable Job job;

  /** Whether the last round found a job for it. Read without the lock, as a hint. */
  volatile boolean isWanted;

  /** Whether the last turn went to a thread in line for a lock. Those take every second at most. */
  boolean servedLine;

  private final IntSupplier workers;
  private long beganNanos;
  private long seenRunningNanos;
  private long pausedUntilNanos;
  private long pauseNanos;
  private boolean holdsExtraSlot;

  Floor(IntSupplier workers) {
    this.workers = workers;
  }

  boolean isDue(long nowNanos) {
    return isWanted && job == null && nowNanos >= pausedUntilNanos;
  }

  /**
   * Returns whether it has waited long enough for a place, and may now start beside their holders.
   * The wait follows the pause, so that short jobs do not each wait anew.
   */
  boolean isOverdue(long nowNanos) {
    return nowNanos - pausedUntilNanos >= Math.min(LONGEST_WAIT_FOR_PLACE_NANOS, 10 * pauseNanos);
  }

  void begin(Job starved, boolean pastLimit, long nowNanos) {
    job = starved;
    holdsExtraSlot = pastLimit;
    beganNanos = seenRunningNanos = nowNanos;
  }

  /** A blocked job uses no time. But the blocked must not add up to a second budget of slots. */
  void observe(Job running, boolean isBlocked, long nowNanos) {
    if (!isBlocked || holdsExtraSlot) {
      seenRunningNanos = nowNanos;
    }
    if (seenRunningNanos != nowNanos || nowNanos - beganNanos >= LONGEST_TURN_NANOS) {
      end(running, seenRunningNanos);
    }
  }

  void end(Job ended, long endedNanos) {
    if (!ended.equals(job)) {
      return;
    }
    long ranNanos = Math.max(0, endedNanos - beganNanos);
    pauseNanos =
        Math.clamp(ranNanos * PARTS / workers.getAsInt() - ranNanos, 0, LONGEST_PAUSE_NANOS);
    pausedUntilNanos = endedNanos + pauseNanos;
    job = null;
  }
}
