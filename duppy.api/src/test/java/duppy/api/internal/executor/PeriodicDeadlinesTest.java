package duppy.api.internal.executor;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.Handle;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

/** The first run of each task here takes two and a half periods of a clock that the test moves. */
class PeriodicDeadlinesTest {
  private final OneTimer backend = new OneTimer();
  private final PriorityExecutor executor = new PriorityExecutor(backend);
  private final List<Long> starts = new ArrayList<>();

  @Test
  void aFixedRateCatchesUpAndDoesNotDrift() {
    runFiveTimes(executor.scheduleAtFixedRate(this::work, 5, 10, NANOSECONDS));
    assertThat(starts).containsExactly(5L, 30L, 31L, 35L, 45L);
  }

  @Test
  void aFixedDelayCountsFromTheEndOfEachRun() {
    runFiveTimes(executor.scheduleWithFixedDelay(this::work, 5, 10, NANOSECONDS));
    assertThat(starts).containsExactly(5L, 40L, 51L, 62L, 73L);
  }

  private void work() {
    starts.add(backend.elapsedNanos);
    backend.elapsedNanos += starts.size() == 1 ? 25 : 1;
  }

  private void runFiveTimes(Future<?> periodic) {
    for (int run = 0; run < 5; run++) {
      backend.elapsedNanos += backend.delayNanos;
      backend.task.run();
    }
    periodic.cancel(false);
    assertThat(backend.task).isNull();
  }

  private static final class OneTimer implements ExecutorBackend {
    long elapsedNanos;
    long delayNanos;
    Runnable task;

    @Override
    public Handle submit(Runnable task) {
      return resume(0, task);
    }

    @Override
    public Handle schedule(long delayNanos, Runnable task) {
      return resume(delayNanos, task);
    }

    @Override
    public Handle resume(long delayNanos, Runnable task) {
      this.delayNanos = delayNanos;
      this.task = task;
      return () -> {
        this.task = null;
        return true;
      };
    }

    /** The origin is arbitrary, so this one wraps round in the middle of the test. */
    @Override
    public long nowNanos() {
      return Long.MAX_VALUE - 20 + elapsedNanos;
    }

    @Override
    public boolean stopping() {
      return false;
    }

    @Override
    public boolean terminated() {
      return false;
    }

    @Override
    public void reportFailure(Throwable failure) {
      throw new AssertionError(failure);
    }
  }
}
