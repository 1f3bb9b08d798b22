package duppy.stress.rig;

import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BooleanSupplier;

/** Short waits that keep the core. */
public final class Spin {
  private static final int SPINS_BEFORE_YIELD = 200;

  private Spin() {}

  /** Waits for something that the other actor is sure to do. */
  public static void until(BooleanSupplier done) {
    for (int spins = 0; !done.getAsBoolean(); spins++) {
      if (spins < SPINS_BEFORE_YIELD) {
        Thread.onSpinWait();
      } else {
        Thread.yield();
      }
    }
  }

  /** Idles for up to 2^scale steps of a few nanoseconds, each magnitude as likely as the next. */
  public static void dawdle(int scale) {
    ThreadLocalRandom random = ThreadLocalRandom.current();
    for (int steps = random.nextInt(2 << random.nextInt(scale)); steps > 0; steps--) {
      random.nextBoolean();
    }
  }
}
