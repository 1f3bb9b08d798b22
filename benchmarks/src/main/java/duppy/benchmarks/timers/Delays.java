package duppy.benchmarks.timers;

import java.time.Duration;
import java.util.SplittableRandom;

/** Delays drawn evenly from a range, the same ones for every contender. */
public final class Delays {
  private static final int COUNT = 4_096;

  /** Timeouts that no round lasts long enough to see. */
  public static final Delays LONG = new Delays(Duration.ofSeconds(60), Duration.ofSeconds(120));

  static final Delays SHORT = new Delays(Duration.ofNanos(1_000), Duration.ofMillis(10));

  private final Duration[] delays;

  private Delays(Duration least, Duration most) {
    delays =
        new SplittableRandom(1)
            .longs(COUNT, least.toNanos(), most.toNanos())
            .mapToObj(Duration::ofNanos)
            .toArray(Duration[]::new);
  }

  public Duration get(int index) {
    return delays[index & (COUNT - 1)];
  }
}
