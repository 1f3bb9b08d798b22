package duppy.benchmarks.harness;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;

/** The checks that a round did its work. No wait here is endless. */
public final class Verify {
  private static final Duration PATIENCE = Duration.ofSeconds(20);

  private Verify() {}

  public static void that(boolean holds, String otherwise) {
    if (!holds) {
      throw new IllegalStateException(otherwise);
    }
  }

  public static void count(String what, long expected, long actual) {
    if (actual != expected) {
      throw new IllegalStateException(
          "Expected " + expected + " " + what + ", but saw " + actual + ".");
    }
  }

  public static void await(String what, CountDownLatch latch) throws InterruptedException {
    if (!latch.await(PATIENCE.toNanos(), TimeUnit.NANOSECONDS)) {
      throw new IllegalStateException("Gave up waiting for " + latch.getCount() + " " + what + ".");
    }
  }

  /** Polls, so that the work being counted need not pay for signalling its end. */
  public static void reaches(String what, long expected, LongSupplier counter) {
    long start = System.nanoTime();
    while (counter.getAsLong() < expected && System.nanoTime() - start < PATIENCE.toNanos()) {
      LockSupport.parkNanos(50_000);
    }
    count(what, expected, counter.getAsLong());
  }
}
