package duppy.integration.scheduler.lifecycle;

import static duppy.api.Priority.direct;
import static duppy.api.Priority.immediate;
import static duppy.api.Priority.threaded;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import duppy.api.Event;
import duppy.api.Priority;
import duppy.api.sync.Serial;
import duppy.integration.scheduler.fixtures.RankedFixture;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A close runs the tasks that were ready, and nothing keeps it from returning. */
@Timeout(20)
class CloseTest extends RankedFixture {
  private static final List<Priority> CLASSES = List.of(immediate(), direct(9), threaded(9));

  @ParameterizedTest
  @ValueSource(strings = {"domains:1", "domains:2", "threads:2", "selective-domains:0-9,5-63"})
  void itRunsWhatWasReadyOrInASerial(String pool) {
    start(on(pool).maxBlocking(2));
    AtomicInteger ran = new AtomicInteger();
    Runnable task =
        () -> {
          compute(100_000);
          ran.incrementAndGet();
        };
    List<CompletableFuture<?>> futures = new ArrayList<>();
    for (Priority priority : CLASSES) {
      Serial serial = Serial.of(s, priority);
      for (int i = 0; i < 100; i++) {
        s.submit(priority, task);
        serial.execute(task);
        futures.add(CompletableFuture.runAsync(task, s.executor(priority)));
      }
    }
    s.close();
    assertThat(ran).hasValue(900);
    assertThat(futures).allMatch(CompletableFuture::isDone);
    assertThat(engineThreads()).isEmpty();
  }

  @Test
  void itRefusesWhatThoseTasksAddAlsoWhenOneOfThemCloses() throws Exception {
    start("domains:1");
    CompletableFuture<Throwable> refusal = new CompletableFuture<>();
    s.submit(
        direct(0),
        () -> {
          s.submit(
              direct(1),
              () -> refusal.complete(catchThrowable(() -> s.submit(direct(2), note("added")))));
          s.close();
        });
    assertThat(s.awaitTermination(LONG)).isTrue();
    assertThat(refusal.getNow(null)).isInstanceOf(RejectedExecutionException.class);
    assertThat(trace).isEmpty();
  }

  @Test
  void aTaskThatWaitsForAComputationToUnwindDoesNotHoldItUp() {
    start("domains:1");
    Gate gate = gate();
    s.launch(
        direct(5),
        () -> {
          try {
            s.await(Event.delay(LONG));
          } finally {
            gate.open();
          }
        });
    awaitWaiting(1);
    s.submit(direct(0), () -> trace.add("passed " + gate.pass()));
    s.close();
    assertThat(trace).containsExactly("passed true");
  }

  @ParameterizedTest
  @ValueSource(strings = {"checkpoint", "reschedule", "spin"})
  void aRankedThreadThatLoopsHoldsUpNeitherItNorItsTasks(String step) throws Exception {
    for (Priority priority : List.of(direct(0), threaded(0))) {
      trace.clear();
      start("domains:1");
      AtomicBoolean over = flag();
      Thread loop =
          ranked(
              priority,
              () -> {
                trace.add("began");
                while (!over.get()) {
                  switch (step) {
                    case "checkpoint" -> s.checkpoint();
                    case "reschedule" -> s.reschedule(priority);
                    default -> Thread.onSpinWait();
                  }
                }
              });
      awaitTrace(1);
      s.submit(direct(9), note("task"));
      s.close();
      assertThat(trace).containsExactly("began", "task");
      assertThat(loop.isAlive()).isTrue();
      over.set(true);
      loop.join();
      until(() -> engineThreads().isEmpty());
    }
  }

  @Test
  void aStopCancelsAFutureThatItDrops() {
    build(on("domains:1"));
    List<FutureTask<Boolean>> futures =
        List.of(new FutureTask<>(() -> true), new FutureTask<>(() -> true));
    s.submit(direct(0), futures.getFirst());
    Serial.of(s, direct(0)).execute(futures.getLast());
    s.stop();
    assertThat(futures).allMatch(FutureTask::isCancelled);
  }
}
