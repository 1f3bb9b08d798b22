package duppy.api.internal.runner;

import duppy.api.internal.platform.Platform;

/**
 * The time of the event thread's last round, which costs nothing to read. Short spans that are
 * measured by it are mostly 0 and sometimes a whole round, and so add up to the truth.
 */
public final class RoundClock {
  private static final long UNKNOWN = -1;

  private final Platform platform;
  private volatile long roundNanos = UNKNOWN;

  public RoundClock(Platform platform) {
    this.platform = platform;
  }

  /**
   * Called by the event thread before it sleeps. Unless it is {@code alert}, that may be for long.
   */
  public void noteRound(long nowNanos, boolean alert) {
    roundNanos = alert && platform.isRealTime() ? nowNanos : UNKNOWN;
  }

  long nowNanos() {
    long known = roundNanos;
    return known != UNKNOWN ? known : platform.nowNanos();
  }
}
