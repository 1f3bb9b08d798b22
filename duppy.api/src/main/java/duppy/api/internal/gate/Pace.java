package duppy.api.internal.gate;

import duppy.api.internal.support.Nanos;

/**
 * Spaces out the costly work that goes in at one line. Such work often makes a short query first.
 * Were each such pause taken for room, the whole line would be inside, and hold the pool's
 * connections, before the first had begun to compute.
 *
 * <p>It has no thread, lock or clock.
 */
final class Pace {
  /** How much faster than the cores can serve it the work may go in. */
  private static final long TIMES_CAPACITY = 2;

  /**
   * Each gap is this part of the last, until a piece ends. So work that only waits soon gets in.
   */
  private static final double SHRINK = 0.75;

  /** The end of a gap is noticed about this late, and shorter gaps are made up for. */
  private static final long LATENESS_NANOS = 2 * Nanos.MILLI;

  /** It holds up the other costly flows too. A piece that computes by then has its place. */
  private static final long LONGEST_GAP_NANOS = 25 * Nanos.MILLI;

  /** Read without the lock, as a hint. */
  private volatile int inside;

  private double part = 1;
  private long gapEndsNanos;

  int inside() {
    return inside;
  }

  boolean allows(int cores, long nowNanos) {
    return inside < cores || nowNanos >= gapEndsNanos;
  }

  @SuppressWarnings("NonAtomicVolatileUpdate")
  void noteEntered(long costNanos, int cores, long nowNanos) {
    part *= inside < cores ? 1 : SHRINK;
    inside++;
    gapEndsNanos =
        Math.clamp(gapEndsNanos, nowNanos - LATENESS_NANOS, nowNanos)
            + (long) (part * Math.min(costNanos / (TIMES_CAPACITY * cores), LONGEST_GAP_NANOS));
  }

  @SuppressWarnings("NonAtomicVolatileUpdate")
  void noteLeft() {
    inside--;
    part = 1;
  }
}
