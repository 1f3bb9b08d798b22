package duppy.api.internal.support;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Arithmetic on the engine's clock, which starts at zero and so never wraps. */
public final class Nanos {
  public static final long NEVER = Long.MAX_VALUE;
  public static final long MICRO = 1_000;
  public static final long MILLI = 1_000_000;
  public static final long SECOND = 1_000_000_000;

  private Nanos() {}

  /** Negative durations become zero, and those past 292 years become {@link #NEVER}. */
  public static long of(Duration duration) {
    return Math.max(0, TimeUnit.NANOSECONDS.convert(duration));
  }

  /** Adds two values that are not negative, stopping at {@link #NEVER}. */
  public static long after(long nowNanos, long delayNanos) {
    long sum = nowNanos + delayNanos;
    return sum < 0 ? NEVER : sum;
  }
}
