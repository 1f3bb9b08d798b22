package duppy.stress.soak;

import duppy.api.Execution;
import duppy.api.Priority;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** Random choices, for any thread. A seed would not replay a race, so there is none. */
final class Dice {
  private static final List<Execution> CLASSES = List.of(Execution.values());

  private Dice() {}

  static int below(int bound) {
    return ThreadLocalRandom.current().nextInt(bound);
  }

  static boolean oneIn(int cases) {
    return below(cases) == 0;
  }

  static Priority priority() {
    return new Priority(CLASSES.get(below(CLASSES.size())), below(64));
  }

  /** Mostly so short that it ends while something else is happening to its task. */
  static Duration delay() {
    return Duration.ofNanos(oneIn(3) ? 0 : below(1 << below(23)));
  }
}
