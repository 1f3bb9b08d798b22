package duppy.api.internal.gate;

import duppy.api.internal.support.Nanos;

/**
 * The part of the cores for which cheap flows may go ahead of costly ones. Past that they are a
 * flood themselves, and take their turns.
 *
 * <p>Any thread may use it. A race loses one charge.
 */
final class Allowance {
  private static final int PARTS = 3;

  /** It can be overdrawn by what this long would grant, since a pause charges all that runs. */
  private static final long CREDIT_NANOS = 100 * Nanos.MILLI;

  private static final long LONGEST_DEBT_NANOS = 2 * Nanos.SECOND;

  private volatile long paidAtNanos;

  void charge(long nanos, int cores, long nowNanos) {
    long paidAt = Math.max(paidAtNanos, nowNanos) + nanos * PARTS / cores;
    paidAtNanos = Math.min(paidAt, nowNanos + LONGEST_DEBT_NANOS);
  }

  boolean isSpent(long nowNanos) {
    return paidAtNanos - nowNanos > CREDIT_NANOS;
  }
}
