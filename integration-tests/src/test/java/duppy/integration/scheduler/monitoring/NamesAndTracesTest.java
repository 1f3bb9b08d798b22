package duppy.integration.scheduler.monitoring;

import static duppy.api.Priority.direct;
import static duppy.api.Priority.threaded;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import duppy.api.Scheduler;
import duppy.api.sync.Mutex;
import duppy.api.sync.Scope;
import duppy.integration.scheduler.fixtures.BothEngines;
import duppy.integration.scheduler.fixtures.CapturedLog;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What dumps, stalls and failures say about who is concerned. */
class NamesAndTracesTest extends BothEngines {
  private boolean waitAs(String name) {
    Thread.currentThread().setName(name);
    return parkForever();
  }

  @Test
  void aDumpWritesEqualStacksOnceWithACountAndTheFirstNames() {
    start("domains:1");
    for (int i = 0; i < 300; i++) {
      String name = "client " + i;
      s.spawn(direct(5), () -> waitAs(name));
    }
    // One that has just parked also shows as running, until the worker takes the next job.
    runOne(direct(6));
    awaitWaiting(300);
    assertThat(s.dump())
        .contains("300 x direct(5) computation:", "\"client ", "and 295 more")
        .containsOnlyOnce("waitAs");
  }

  @Test
  void aForkBeginsWithTheNameOfItsOwnerAndANameCannotForgeALine() {
    start("domains:1");
    s.spawn(
        direct(5),
        () -> {
          Thread.currentThread().setName("order\n7");
          return Scope.run(s, scope -> scope.fork(direct(6), this::parkForever));
        });
    awaitWaiting(2);
    assertThat(s.dump())
        .contains(
            "direct(5) computation \"order?7\" waits for the forks of its scope",
            "direct(6) computation \"order?7\" waits for [delay");
  }

  @Test
  void aStallAndADumpNameTheComputationThatRuns() {
    start(on("domains:1").stallAfter(ofMillis(10)));
    Latch latch = latch();
    s.launch(
        direct(5),
        () -> {
          Thread.currentThread().setName("export");
          latch.pass();
        });
    latch.awaitArrival();
    until(() ->
        stalls.stream().anyMatch(stall -> stall.holders().getFirst().thread().equals("export")));
    assertThat(s.dump()).contains("direct(5) on export for");
  }

  @Test
  void theLogOfAFailureNamesItsComputation() throws InterruptedException {
    try (CapturedLog log = new CapturedLog()) {
      start(Scheduler.standard().pool("domains:1").onStall(stalls::add));
      s.launch(
          direct(5),
          () -> {
            Thread.currentThread().setName("export");
            throw new IOException();
          });
      assertThat(log.records.take().getMessage())
          .isEqualTo("The computation \"export\" of priority direct(5) failed.");
    }
  }

  @Test
  void theWarningOfACycleDependsOnNoName() throws InterruptedException {
    var builder = Scheduler.standard().pool("domains:1").stallAfter(ofMillis(10));
    try (CapturedLog log = new CapturedLog()) {
      start(builder);
      Latch latch = latch();
      s.launch(
          direct(5),
          () -> {
            Thread.currentThread().setName("not, in a cycle of mutexes, holds none");
            latch.pass();
          });
      assertThat(log.records.take().getMessage()).startsWith("A task of priority direct(5)");
    }
  }

  @Test
  void theWarningOfACycleNamesItsComputations() throws InterruptedException {
    try (CapturedLog log = new CapturedLog()) {
      build(Scheduler.standard().pool("domains:1").stallAfter(ofMillis(250)));
      List<Mutex> mutexes = List.of(Mutex.of(s), Mutex.of(s));
      for (List<Mutex> order : List.of(mutexes, mutexes.reversed())) {
        s.launch(
            direct(5),
            () -> {
              Thread.currentThread().setName("transfer");
              order.getFirst().acquire();
              s.reschedule(direct(6));
              order.getLast().acquire();
            });
      }
      s.start();
      assertThat(log.records.take().getMessage())
          .startsWith("A cycle of 2 mutexes")
          .contains("transfer, in a cycle of mutexes");
    }
  }

  private static boolean query() {
    throw new UncheckedIOException(new IOException());
  }

  private Throwable handleRequest() {
    return catchThrowable(() -> s.call(threaded(5), NamesAndTracesTest::query));
  }

  @Test
  void theTraceOfAFailedCallShowsBothSides() {
    start("domains:1");
    Throwable failure = s.spawn(direct(5), this::handleRequest).join();
    for (Throwable each : new Throwable[] {failure, failure.getCause()}) {
      assertThat(Stream.of(each.getStackTrace()).map(StackTraceElement::getMethodName))
          .containsSubsequence("query", "call", "handleRequest");
    }
  }

  @Test
  void anExceptionThatIsThrownAgainAndAgainDoesNotGrow() {
    start("domains:1");
    Throwable shared = s.spawn(direct(5), this::handleRequest).join();
    StackTraceElement[] before = shared.getStackTrace();
    Throwable again =
        s.spawn(
                direct(5),
                () ->
                    catchThrowable(() ->
                        s.call(
                            threaded(5),
                            () -> {
                              throw (UncheckedIOException) shared;
                            })))
            .join();
    assertThat(again.getStackTrace()).isEqualTo(before);
  }
}
