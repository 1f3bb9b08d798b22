package duppy.api.internal.band;

import duppy.api.internal.platform.SpinLock;
import duppy.api.internal.support.Nanos;
import java.util.function.IntSupplier;

/**
 * The time that a band's jobs have run, and whether it is owed more.
 *
 * <p>Each job moves the time at which the band is next due, by as long as the workers need to earn
 * the band what that job took. Neither debt nor credit reaches beyond a window.
 */
@SuppressWarnings("NonAtomicVolatileUpdate") // Under the lock.
public final class TimeShare {
  public static final long WINDOW_NANOS = 100 * Nanos.MILLI;

  private static final long LEAST_ESTIMATE_NANOS = 10 * Nanos.MICRO;
  private static final long SHOWN_NANOS = Nanos.SECOND;

  private final double share;
  private final IntSupplier workers;
  private final SpinLock lock = new SpinLock();
  private volatile long dueNanos;

  // Written under the lock.
  private volatile int running;
  private long estimateNanos = LEAST_ESTIMATE_NANOS;
  private long prepaidNanos;
  private long periodBeganNanos;
  private long usedNanos;
  private long lastPeriodNanos;
  private long lastUsedNanos;

  TimeShare(double share, IntSupplier workers) {
    this.share = share;
    this.workers = workers;
  }

  /** Returns the time after which the band is owed its next job. */
  public long dueNanos() {
    return dueNanos;
  }

  /** Notes the first ready job. A band that was idle until now has saved up nothing. */
  public void noteReady(long nowNanos) {
    if (running == 0 && dueNanos < nowNanos) {
      dueNanos = nowNanos;
    }
  }

  /** Charges an estimate for a job that goes ahead, or others would follow before it has ended. */
  public void prepay(long nowNanos) {
    lock.lock();
    prepaidNanos += estimateNanos;
    dueNanos = Math.max(dueNanos, nowNanos - WINDOW_NANOS) + timeToEarn(estimateNanos);
    lock.unlock();
  }

  public void jobBegan() {
    lock.lock();
    running++;
    lock.unlock();
  }

  /**
   * Charges for time that was used. A job that {@link #jobBegan} says once that it {@code ends}.
   */
  public void charge(long tookNanos, long nowNanos, boolean ends) {
    lock.lock();
    long settledNanos = running == 1 ? prepaidNanos : Math.min(prepaidNanos, tookNanos);
    prepaidNanos -= settledNanos;
    if (tookNanos > 0) {
      estimateNanos = Math.max(LEAST_ESTIMATE_NANOS, tookNanos);
    }
    if (share > 0) {
      dueNanos = Math.min(dueNanos + timeToEarn(tookNanos - settledNanos), nowNanos + WINDOW_NANOS);
    }
    endPeriodIfOver(nowNanos);
    usedNanos += tookNanos;
    running -= ends ? 1 : 0;
    lock.unlock();
  }

  /** Returns the part of the workers' time that its jobs took, over the last second or two. */
  public double recentShare(long nowNanos) {
    lock.lock();
    endPeriodIfOver(nowNanos);
    long used = lastUsedNanos + usedNanos;
    long elapsed = lastPeriodNanos + nowNanos - periodBeganNanos;
    lock.unlock();
    return elapsed <= 0 ? 0 : (double) used / elapsed / workers.getAsInt();
  }

  private void endPeriodIfOver(long nowNanos) {
    long lengthNanos = nowNanos - periodBeganNanos;
    if (lengthNanos >= SHOWN_NANOS) {
      // After a long quiet, what was used is too old to show.
      boolean isRecent = lengthNanos < 2 * SHOWN_NANOS;
      lastPeriodNanos = isRecent ? lengthNanos : SHOWN_NANOS;
      lastUsedNanos = isRecent ? usedNanos : 0;
      periodBeganNanos = nowNanos;
      usedNanos = 0;
    }
  }

  /** Bounded, so that a tiny share cannot overflow a time. */
  private long timeToEarn(long runNanos) {
    return (long) Math.clamp(runNanos / (share * workers.getAsInt()), -1e15, 1e15);
  }
}
