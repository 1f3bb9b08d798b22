package duppy.examples.ivar;

import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.Computation;
import duppy.api.Priority;
import duppy.api.Scheduler;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class IVarExamplesTest {
  @AutoClose
  private final Scheduler<Priority> scheduler = Scheduler.standard().pool("domains:1").build();

  @BeforeEach
  void start() {
    scheduler.start();
  }

  @Test
  void theLoopGivesTheSameSumOnAScheduleAndOnThePool() {
    assertThat(TickLoop.sumOnThisThread(100_000)).isEqualTo(5_000_050_000L);
    assertThat(TickLoop.sumOnThePool(scheduler, 100_000)).isEqualTo(5_000_050_000L);
  }

  @Test
  void aStageGivesItsValueOrTheFallback() {
    CompletableFuture<String> stage = new CompletableFuture<>();
    Computation<String> patient = waitFor(stage, Duration.ofDays(1));
    assertThat(waitFor(stage, Duration.ofMillis(1)).join()).isEqualTo("fallback");
    stage.complete("reply");
    assertThat(patient.join()).isEqualTo("reply");
  }

  private Computation<String> waitFor(CompletableFuture<String> stage, Duration timeout) {
    return scheduler.spawn(
        Priority.immediate(), () -> StageWithTimeout.orElse(scheduler, stage, timeout, "fallback"));
  }
}
