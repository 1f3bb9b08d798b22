package duppy.api.internal.admission;

import duppy.api.internal.queue.ThreadJob;
import java.util.Iterator;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * The lock waits that have outlasted their time. Later waiters for the same lock keep no place, or
 * a lock around a remote call would idle the cores. It needs no lock.
 */
final class LongLockWaits {
  /** Past so many locks, the oldest is forgotten. */
  private static final int MOST = 64;

  private final Queue<ThreadJob> waits = new ConcurrentLinkedQueue<>();

  /** Those that began before this are long enough to go by. */
  private volatile long beganBeforeNanos;

  void add(ThreadJob wait) {
    waits.add(wait);
    if (waits.size() > MOST) {
      waits.poll();
    }
  }

  /** Returns whether a thread that is at least as urgent has waited long for the same lock. */
  boolean covers(ThreadJob wait) {
    for (ThreadJob earlier : waits) {
      if (earlier.level.rank <= wait.level.rank
          && earlier.lastRanNanos() <= beganBeforeNanos
          && earlier.waitsForLock()
          && earlier.waitsForSameLock(wait)) {
        return true;
      }
    }
    return false;
  }

  /**
   * While a job runs, it may be the holder and have lost its core for a moment, so a wait must be
   * longer. While a woken waiter lacks a place, the line stands still for that reason alone.
   */
  @SuppressWarnings("NonAtomicVolatileUpdate") // One thread makes the rounds.
  void observe(boolean anyJobRuns, boolean anyIsNextInLine, long nowNanos) {
    if (!anyIsNextInLine) {
      beganBeforeNanos =
          Math.max(beganBeforeNanos, nowNanos - (anyJobRuns ? 3 : 1) * Places.KEEP_NANOS);
    }
  }

  /**
   * Forgets those that are over, and returns the ranks that are less urgent than one that is not.
   */
  long lessUrgentRanks() {
    long ranks = 0;
    for (Iterator<ThreadJob> each = waits.iterator(); each.hasNext(); ) {
      ThreadJob wait = each.next();
      if (wait.waitsForLock()) {
        ranks |= -2L << wait.level.rank;
      } else {
        each.remove();
      }
    }
    return ranks;
  }
}
