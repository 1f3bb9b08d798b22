package duppy.stress.rig;

import duppy.api.Priority;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The start line of one sample. Left to themselves, two actors of unequal length drift apart and
 * hardly ever work on one sample at once. Meeting orders only what came before the race.
 */
public abstract class Race {
  protected static final Priority DIRECT = Priority.direct(0);
  protected static final Priority THREADED = Priority.threaded(0);
  protected static final Duration DELAY = Duration.ofMillis(1);

  /** An actor that has lost its core is not waited for. */
  private static final int MOST_SPINS = 1000;

  private final AtomicInteger arrived = new AtomicInteger();

  /** Waits for the other actor, and then a little longer, so that samples try every offset. */
  protected final void meet() {
    arrived.incrementAndGet();
    for (int spins = 0; arrived.get() < 2 && spins < MOST_SPINS; spins++) {
      Thread.onSpinWait();
    }
    Spin.dawdle(9);
  }

  /** Meets a body that the other actor runs, and does not go on until that has called meet. */
  protected final void meetBody() {
    Spin.until(() -> arrived.get() > 0);
    meet();
  }

  /** Picks the variant that a sample tries. */
  protected static int oneOf(int variants) {
    return ThreadLocalRandom.current().nextInt(variants);
  }

  /** Picks between the two kinds of ready queue. */
  protected static Priority eitherQueue() {
    return oneOf(2) == 0 ? Priority.immediate() : DIRECT;
  }

  /** Returns false if {@code action} is refused with an {@link IllegalStateException}. */
  protected static boolean succeeds(Runnable action) {
    try {
      action.run();
      return true;
    } catch (IllegalStateException refused) {
      return false;
    }
  }
}
