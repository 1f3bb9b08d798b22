package duppy.integration.scheduler.tasks;

import static duppy.api.Priority.direct;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.Execution;
import duppy.api.Priority;
import duppy.api.Tick;
import duppy.api.internal.computation.ComputationEngine;
import duppy.api.internal.engine.EngineBuilder;
import duppy.integration.scheduler.fixtures.FaultyPlatform;
import duppy.integration.scheduler.fixtures.Fixture;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The scheduler's own work does not hold up urgent tasks, and a hold-up shows in its figures. */
class PunctualityTest extends Fixture {
  @ParameterizedTest
  @EnumSource(Execution.class)
  void aTickDoesNotWaitForAFloodOfTimersThatFellDueBeforeIt(Execution bulk) {
    FaultyPlatform platform = new FaultyPlatform();
    adopt(((EngineBuilder<Priority>) on("domains:1")).build(platform, ComputationEngine.choose()));
    for (int i = 0; i < 100_000; i++) {
      s.schedule(new Priority(bulk, 60), LONG, () -> {});
    }
    CompletableFuture<Long> notYetMoved = new CompletableFuture<>();
    s.schedule(direct(0), LONG, () -> notYetMoved.complete(s.snapshot().waiting()));
    platform.skippedNanos = LONG.toNanos();
    s.start();
    assertThat(notYetMoved.join()).isGreaterThan(50_000);
    until(() -> s.snapshot().counts().isEmpty());
  }

  @Test
  void aTickersWholeHoldUpIsInTheSnapshotEvenAmidAFlood() {
    FaultyPlatform platform = new FaultyPlatform();
    adopt(((EngineBuilder<Priority>) on("domains:1")).build(platform, ComputationEngine.choose()));
    CompletableFuture<Tick> late = new CompletableFuture<>();
    Duration period = ofSeconds(1);
    s.submit(
        direct(1),
        () -> {
          // The flood lowers the share of this priority's tasks that are timed.
          for (int i = 0; i < 100_000; i++) {
            s.submit(direct(0), () -> {}).cancel();
          }
          s.every(direct(0), period, late::complete);
          platform.skippedNanos = ofSeconds(31).toNanos();
        });
    s.start();
    assertThat(late.join().lateness()).isGreaterThan(ofSeconds(29));
    assertThat(late.join().skipped()).isGreaterThanOrEqualTo(30);
    assertThat(s.snapshot().lateness().get(0).max()).isGreaterThan(ofSeconds(29));
  }

  @Test
  void aWaitInsideBlockingLetsOtherBodiesRunOnTheThreadsPool() {
    start("threads:2");
    Callable<Boolean> waitForATask =
        () ->
            s.blocking(
                () -> s.suspend(direct(0), ofSeconds(10), resume -> s.submit(direct(0), resume)));
    assertThat(s.spawn(direct(0), waitForATask).join()).isTrue();
    assertThat(s.executor(direct(0)).submit(waitForATask)).succeedsWithin(LONG).isEqualTo(true);
  }
}
