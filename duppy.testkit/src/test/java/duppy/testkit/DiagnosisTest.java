package duppy.testkit;

import static duppy.api.Priority.direct;
import static duppy.api.Priority.threaded;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import duppy.api.Computation;
import duppy.api.Event;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.ivar.IVar;
import java.io.IOException;
import java.nio.channels.Pipe;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.logging.Logger;
import org.junit.jupiter.api.Test;

/** What a test is told when it, or the code under it, goes wrong. */
class DiagnosisTest {
  private final IVar<String> never = IVar.on(Runnable::run);

  @Test
  void aDeadlockSaysWhatEachWaiterWaitsFor() {
    try (var s = VirtualTimeTest.started("domains:2")) {
      s.spawn(
          direct(1),
          () -> {
            s.condition().await(() -> false);
            return true;
          });
      s.submit(threaded(3), () -> s.blocking(never::join));
      assertThatThrownBy(s.spawn(direct(2), never::join)::join)
          .isInstanceOf(AssertionError.class)
          .hasMessageContainingAll(
              "Deadlock",
              "seed 42",
              "direct(1) computation waits for a resume or a signal\n    at duppy.testkit.DiagnosisTest",
              "direct(2) computation waits for [filled(",
              "threaded(3) on ")
          .hasMessageFindingMatch("(?s)Running:.*at duppy.testkit.DiagnosisTest.*Waiting:");
      assertThatThrownBy(never::join).hasMessageContaining("Deadlock");
    }
  }

  @Test
  void rankedThreadsAreRefusedWithTheReason() {
    try (var s = VirtualTimeTest.started("domains:1")) {
      assertThatThrownBy(() -> s.threadFactory(direct(1)))
          .isInstanceOf(IllegalStateException.class)
          .hasMessageContaining("virtual time");
    }
  }

  @Test
  void aFailingTaskFailsTheTestOnce() {
    RuntimeException cause = new IllegalStateException();
    try (var s = VirtualTimeTest.started("domains:1")) {
      s.schedule(
          direct(5),
          ofSeconds(3),
          () -> {
            throw cause;
          });
      assertThatThrownBy(() -> s.advance(ofSeconds(9)))
          .hasMessageContainingAll("direct(5)", "PT3S", "seed 42", "onError")
          .cause()
          .isSameAs(cause);
    }
  }

  @Test
  void aCloseReportsAFailureUnlessOnErrorHasTakenIt() {
    List<Throwable> heard = new ArrayList<>();
    Scheduler.Builder<Priority> builder = Scheduler.standard();
    var strict = VirtualScheduler.of(builder, 0);
    strict.run(direct(0), () -> List.of().getFirst());
    assertThatThrownBy(strict::close).hasMessageContaining("direct(0) failed");
    try (var s = VirtualScheduler.of(builder.onError((_, failure) -> heard.add(failure)), 0)) {
      s.run(direct(0), () -> List.of().getFirst());
    }
    assertThat(heard).hasSize(1);
  }

  @Test
  void aBodyThatReallyBlocksIsShownAndInterrupted() {
    CountDownLatch latch = new CountDownLatch(1);
    try (var s = VirtualTimeTest.started("domains:2")) {
      Computation<Boolean> stuck =
          s.spawn(
              threaded(1),
              () -> {
                s.setPatience(ofMillis(200));
                latch.await();
                return true;
              });
      assertThatThrownBy(s::runUntilIdle)
          .hasMessageContainingAll("No progress", "CountDownLatch.await");
      assertThatThrownBy(stuck.result()::join).hasCauseInstanceOf(InterruptedException.class);
    }
  }

  @Test
  void aFirstSliceThatReallyBlocksIsReportedToo() {
    var s = VirtualTimeTest.started("domains:1");
    s.run(
        direct(0),
        () -> {
          s.setPatience(ofMillis(200));
          new CountDownLatch(1).await();
          return true;
        });
    assertThatThrownBy(s::close).hasMessageContainingAll("No progress", "CountDownLatch.await");
  }

  @Test
  void waitingForATurnThatIsHeldAcrossVirtualTimeIsReported() {
    try (var s = VirtualTimeTest.started("threads:2")) {
      s.submit(direct(0), () -> s.spend(ofSeconds(1)));
      s.runUntilIdle();
      s.submit(direct(0), () -> {});
      s.setPatience(ofMillis(200));
      assertThatThrownBy(s::runUntilIdle)
          .hasMessageContainingAll("No progress", "turn", "direct(0) on");
    }
  }

  @Test
  void aTickerCannotHideADeadlock() {
    try (var s = VirtualTimeTest.started("domains:1")) {
      s.every(direct(0), ofMillis(1), _ -> {});
      Computation<String> waiter = s.run(direct(2), never::join);
      s.setPatience(ofMillis(200));
      assertThatThrownBy(waiter::join)
          .hasMessageContainingAll("never runs out", "direct(2) computation waits");
    }
  }

  @Test
  void waitingWithoutDrivingDrawsAWarning() throws Exception {
    CompletableFuture<String> warning = new CompletableFuture<>();
    Logger logger = Logger.getLogger("duppy");
    logger.setFilter(record -> !warning.complete(record.getMessage()));
    try (var s = VirtualTimeTest.started("domains:1")) {
      s.submit(direct(0), () -> {});
      s.setPatience(ofMillis(100));
      assertThat(warning.get()).contains("nothing has driven it", "runUntilIdle");
      s.setPatience(ofSeconds(60));
    } finally {
      logger.setFilter(null);
    }
  }

  @Test
  void misuseIsExplained() throws IOException {
    Pipe pipe = Pipe.open();
    try (var s = VirtualScheduler.standard();
        var source = pipe.source();
        var _ = pipe.sink()) {
      assertThatIllegalStateException()
          .isThrownBy(s::runUntilIdle)
          .withMessageContaining("start()");
      assertThatThrownBy(never::join).hasMessageContaining("start()");
      s.start();
      assertThatIllegalArgumentException().isThrownBy(() -> s.advance(ofMillis(-1)));
      assertThatIllegalArgumentException().isThrownBy(() -> s.advance(ofSeconds(Long.MAX_VALUE)));
      assertThatIllegalStateException()
          .isThrownBy(() -> s.spend(ofMillis(1)))
          .withMessageContaining("advance");
      source.configureBlocking(false);
      assertThatThrownBy(() -> s.blocking(() -> s.await(Event.read(source))))
          .hasMessageContaining("MemoryTransport");
      s.submit(direct(0), s::runUntilIdle);
      assertThatThrownBy(s::runUntilIdle).cause().hasMessageContaining("spend");
      s.submit(direct(0), () -> CompletableFuture.runAsync(s::runUntilIdle).join());
      assertThatThrownBy(s::runUntilIdle)
          .rootCause()
          .hasMessageContaining("Another thread is driving");
    }
  }
}
