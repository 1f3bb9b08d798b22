package duppy.integration.scheduler.lifecycle;

import static duppy.api.Priority.direct;
import static duppy.api.Priority.immediate;
import static duppy.api.Priority.threaded;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import duppy.api.Body;
import duppy.api.Cancelled;
import duppy.api.Event;
import duppy.api.Priority;
import duppy.api.sync.Permits;
import duppy.api.sync.Scope;
import duppy.api.sync.Serial;
import duppy.integration.scheduler.fixtures.RankedFixture;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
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
    Latch latch = latch();
    s.launch(
        direct(5),
        () -> {
          try {
            s.await(Event.delay(LONG));
          } finally {
            latch.open();
          }
        });
    awaitWaiting(1);
    s.submit(direct(0), () -> trace.add("passed " + latch.pass()));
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
  void itRunsWhatWasReadyThoughItWasNeverStarted() {
    build(on("domains:1"));
    CompletableFuture<String> future =
        CompletableFuture.supplyAsync(() -> "ran", s.executor(direct(0)));
    s.close();
    assertThat(future).isCompletedWithValue("ran");
    assertThat(engineThreads()).isEmpty();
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

  @Test
  void aTaskWhoseWaitItEndsIsReported() throws Exception {
    start("domains:2");
    Permits permits = Permits.of(s, 0);
    waitingTask(threaded(5), permits::acquire);
    s.close();
    assertThat(errors).singleElement().isInstanceOf(Cancelled.class);
    errors.clear();
  }

  @Test
  void aReadyComputationUnwindsThoughEverySlotWaitsForIt() throws Exception {
    start(on("domains:2").maxBlocking(1));
    Body<Object, Exception> scope = () -> Scope.run(s, own -> own.launch(threaded(5), () -> {}));
    waitingTask(
        threaded(5),
        () -> trace.add(catchThrowable(() -> s.blocking(scope)).getClass().getSimpleName()));
    s.close();
    assertThat(trace).containsExactly("Cancelled");
  }

  @Test
  void aPoolStillGrowsForTheReadyTasks() {
    start(on("growing:1-4").growAfter(Duration.ofMillis(100)));
    Latch latch = latch();
    s.submit(direct(0), () -> trace.add("passed " + latch.pass()));
    s.submit(direct(1), latch::open);
    s.close();
    assertThat(trace).containsExactly("passed true");
  }

  @Test
  void loopsThatRescheduleLeaveRoomForOtherThreadsAfterwards() throws Exception {
    start("domains:2");
    AtomicBoolean over = flag();
    Latch latch = latch();
    Thread last = waiting(direct(0), () -> over.set(latch.pass()));
    Thread[] loops = new Thread[2 * Runtime.getRuntime().availableProcessors()];
    Arrays.setAll(
        loops,
        _ ->
            ranked(
                direct(5),
                () -> {
                  while (!over.get()) {
                    s.reschedule(direct(5));
                  }
                }));
    s.close();
    until(() -> engineThreads().isEmpty());
    latch.open();
    last.join();
    joinAll(loops);
    assertThat(over).isTrue();
  }

  @Test
  void aShieldStillFallsAfterwards() throws Exception {
    start("domains:2");
    Body<Boolean, Exception> sleep =
        () -> {
          Thread.sleep(Duration.ofDays(1));
          return true;
        };
    Body<Boolean, Exception> shielded = () -> s.shielded(Duration.ofMillis(300), sleep);
    Thread thread =
        waiting(
            direct(0),
            () -> {
              Throwable thrown =
                  catchThrowable(() -> Scope.withTimeout(s, Duration.ofMillis(200), shielded));
              trace.add(thrown.getClass().getSimpleName());
            });
    s.close();
    thread.join();
    assertThat(trace).containsExactly("TimeoutException");
  }
}
