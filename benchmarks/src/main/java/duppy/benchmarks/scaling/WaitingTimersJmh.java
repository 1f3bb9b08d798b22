package duppy.benchmarks.scaling;

import duppy.benchmarks.harness.Verify;
import duppy.benchmarks.timers.Delays;
import duppy.benchmarks.timers.TimerKind;
import duppy.benchmarks.timers.TimerService;
import java.util.Arrays;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Sets and cancels a timer among others that stay pending, with deadlines in the same range. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init")
public class WaitingTimersJmh {
  @Param("100000")
  public int waiting;

  @Param("1000")
  public int operations;

  private TimerService timers;
  private Object[] others;
  private Object[] handles;

  @Setup
  public void start() {
    timers = TimerKind.DUPPY.start();
    handles = new Object[operations];
    others = new Object[waiting];
    Arrays.setAll(others, i -> timers.set(Delays.LONG.get(i), () -> {}));
  }

  @TearDown
  public void stop() {
    long pending = Arrays.stream(others).filter(timers::cancel).count();
    timers.close();
    Verify.count("timers that waited", waiting, pending);
  }

  @Benchmark
  public void setAndCancel() {
    for (int i = 0; i < operations; i++) {
      handles[i] = timers.set(Delays.LONG.get(i), () -> {});
    }
    for (Object handle : handles) {
      Verify.that(timers.cancel(handle), "A pending timer could not be cancelled.");
    }
  }
}
