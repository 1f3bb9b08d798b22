package duppy.benchmarks.timers;

import duppy.benchmarks.harness.Verify;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;

/** One-shot timers that run on one thread. A handle is of the contender's own type. */
public interface TimerService extends AutoCloseable {
  Object set(Duration delay, Runnable task);

  boolean cancel(Object handle);

  @Override
  void close();

  /**
   * Waits for a new timer to fire. Some peers only queue a request to set or to cancel, and this
   * makes them work off that queue while the clock still runs.
   */
  default void settle() throws InterruptedException {
    CountDownLatch fired = new CountDownLatch(1);
    set(Duration.ofNanos(1_000), fired::countDown);
    Verify.await("timer", fired);
  }
}
