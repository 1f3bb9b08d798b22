package duppy.integration.executor;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.Priority;
import duppy.testkit.VirtualScheduler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The first run of each task here takes two and a half periods. */
class PeriodicDeadlinesTest {
  @AutoClose private final VirtualScheduler<Priority> scheduler = VirtualScheduler.standard();
  private final ScheduledExecutorService executor = scheduler.executor(Priority.direct(0));
  private final List<Long> starts = new ArrayList<>();

  @Test
  void aFixedRateCatchesUpAndDoesNotDrift() {
    runUntil(50, executor.scheduleAtFixedRate(this::work, 5, 10, NANOSECONDS));
    assertThat(starts).containsExactly(5L, 30L, 31L, 35L, 45L);
  }

  @Test
  void aFixedDelayCountsFromTheEndOfEachRun() {
    runUntil(80, executor.scheduleWithFixedDelay(this::work, 5, 10, NANOSECONDS));
    assertThat(starts).containsExactly(5L, 40L, 51L, 62L, 73L);
  }

  private void work() {
    starts.add(scheduler.now().toNanos());
    scheduler.spend(Duration.ofNanos(starts.size() == 1 ? 25 : 1));
  }

  private void runUntil(long nanos, Future<?> periodic) {
    scheduler.start();
    scheduler.advance(Duration.ofNanos(nanos));
    periodic.cancel(false);
    assertThat(scheduler.snapshot().counts()).isEmpty();
  }
}
