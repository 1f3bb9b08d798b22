package duppy.integration.executor;

import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.Priority;
import duppy.api.Scheduler;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledExecutorService;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/**
 * A started scheduler with one worker, so that Direct tasks run one after another on one thread.
 */
abstract class ExecutorFixture {
  static final Priority DIRECT = Priority.direct(5);

  final BlockingQueue<Throwable> errors = new LinkedBlockingQueue<>();
  final Scheduler<Priority> scheduler =
      Scheduler.standard().pool("domains:1").onError((_, error) -> errors.add(error)).build();
  final ScheduledExecutorService executor = scheduler.executor(DIRECT);
  final Blocker blocker = new Blocker();

  @BeforeEach
  void start() {
    scheduler.start();
  }

  @AfterEach
  void stop() {
    blocker.release.countDown();
    scheduler.stop();
    assertThat(errors).isEmpty();
  }

  /** Holds the worker with {@link #blocker} as a task of {@link #executor}. */
  void occupyWorker() throws InterruptedException {
    executor.execute(blocker);
    blocker.started.await();
  }

  /** Blocks until it is released or interrupted, and then leaves the interrupt set. */
  static final class Blocker implements Runnable {
    final CountDownLatch started = new CountDownLatch(1);
    final CountDownLatch release = new CountDownLatch(1);
    final CountDownLatch interrupted = new CountDownLatch(1);

    @Override
    public void run() {
      started.countDown();
      try {
        release.await();
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        interrupted.countDown();
      }
    }
  }
}
