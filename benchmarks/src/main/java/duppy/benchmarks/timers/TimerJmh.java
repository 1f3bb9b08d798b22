package duppy.benchmarks.timers;

import duppy.benchmarks.harness.Verify;
import java.time.Duration;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Many timers at once. An operation is one timer, from being set to its end. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init")
public class TimerJmh {
  @Param("DUPPY")
  public TimerKind kind;

  @Param("500000")
  public int operations;

  private final LongAdder fired = new LongAdder();
  private final Runnable count = fired::increment;
  private long due;
  private TimerService timers;

  @Setup
  public void start() throws InterruptedException {
    timers = kind.start();
    timers.settle();
  }

  @TearDown
  public void stop() {
    timers.close();
    Verify.count("fired timers", due, fired.sum());
  }

  @Benchmark
  public void cancelOutside() throws InterruptedException {
    Verify.count("cancelled timers", operations, setAndCancel());
    timers.settle();
  }

  @Benchmark
  public void cancelInside() throws Exception {
    FutureTask<Integer> cancelled = new FutureTask<>(this::setAndCancel);
    timers.set(Duration.ZERO, cancelled);
    Verify.count("cancelled timers", operations, cancelled.get(20, TimeUnit.SECONDS));
    timers.settle();
  }

  /** The only thread that could run a timer sets them, so all are pending before one runs. */
  @Benchmark
  public void fire() {
    timers.set(
        Duration.ZERO,
        () -> {
          for (int i = 0; i < operations; i++) {
            timers.set(Delays.SHORT.get(i), count);
          }
        });
    due += operations;
    Verify.reaches("fired timers", due, fired::sum);
  }

  /** Handles are kept in small young arrays: one large old array would cost a barrier per store. */
  private int setAndCancel() {
    Object[][] handles = new Object[operations / 1_000][];
    int index = 0;
    for (int group = 0; group < handles.length; group++) {
      Object[] thousand = new Object[1_000];
      for (int i = 0; i < thousand.length; i++) {
        thousand[i] = timers.set(Delays.LONG.get(index++), count);
      }
      handles[group] = thousand;
    }
    int cancelled = 0;
    for (Object[] thousand : handles) {
      for (Object handle : thousand) {
        cancelled += timers.cancel(handle) ? 1 : 0;
      }
    }
    return cancelled;
  }
}
