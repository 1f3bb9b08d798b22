package duppy.benchmarks.scaling;

import duppy.api.Priority;
import duppy.benchmarks.harness.Verify;
import duppy.benchmarks.peers.DuppyWorkers;
import duppy.benchmarks.peers.Schedulers;
import duppy.benchmarks.peers.Workers;
import java.util.concurrent.CountDownLatch;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Runs Direct tasks on one worker. Each submits another, so that a fixed number stay ready. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init")
public class ReadyTasksJmh {
  @Param("10000")
  public int waiting;

  @Param("1000000")
  public int operations;

  private Workers worker;

  @Setup
  public void start() {
    worker = DuppyWorkers.submitting(Schedulers.mounted(1), Priority::direct);
  }

  @TearDown
  public void stop() {
    worker.close();
  }

  @Benchmark
  public void circulate() throws InterruptedException {
    Circulation circulation = new Circulation();
    worker.execute(
        0,
        () -> {
          for (int i = 0; i < waiting; i++) {
            circulation.submit();
          }
        });
    Verify.await("circulation", circulation.ended);
    Verify.count("submitted tasks", operations, circulation.submitted);
  }

  private final class Circulation implements Runnable {
    final CountDownLatch ended = new CountDownLatch(1);
    int submitted;
    int ran;

    void submit() {
      worker.execute((submitted++ * 37) & (Workers.LANES - 1), this);
    }

    @Override
    public void run() {
      if (submitted < operations) {
        submit();
      }
      if (++ran == operations) {
        ended.countDown();
      }
    }
  }
}
