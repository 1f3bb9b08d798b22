package duppy.benchmarks.coordination;

import duppy.api.Body;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.sync.Scope;
import duppy.benchmarks.harness.Verify;
import duppy.benchmarks.peers.Schedulers;
import java.util.concurrent.Callable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** One timeout after another in a computation, none of which fires. */
@State(org.openjdk.jmh.annotations.Scope.Benchmark)
@SuppressWarnings("NullAway.Init")
public class TimeoutJmh {
  @Param("100000")
  public int operations;

  private Scheduler<Priority> scheduler;

  @Setup
  public void start() {
    scheduler = Schedulers.mounted(1);
  }

  @TearDown
  public void stop() {
    scheduler.close();
  }

  @Benchmark
  public void withTimeout() {
    Body<Boolean, RuntimeException> body = () -> true;
    repeat("bodies in time", () -> Scope.withTimeout(scheduler, CoordinationRows.TIMEOUT, body));
  }

  @Benchmark
  public void timer() {
    repeat(
        "cancelled timers",
        () ->
            scheduler
                .schedule(CoordinationRows.PRIORITY, CoordinationRows.TIMEOUT, () -> {})
                .cancel());
  }

  private void repeat(String successes, Callable<Boolean> step) {
    Callable<Integer> loop =
        () -> {
          int succeeded = 0;
          for (int i = 0; i < operations; i++) {
            succeeded += step.call() ? 1 : 0;
          }
          return succeeded;
        };
    Verify.count(successes, operations, scheduler.spawn(CoordinationRows.PRIORITY, loop).join());
  }
}
