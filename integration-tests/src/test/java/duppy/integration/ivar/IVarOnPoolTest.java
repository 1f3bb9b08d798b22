package duppy.integration.ivar;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import duppy.api.Computation;
import duppy.api.Event;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.Task;
import duppy.api.ivar.IVar;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** There is one worker, so a wait that held it would keep the filling task from running. */
class IVarOnPoolTest {
  private static final Priority DIRECT = Priority.direct(5);

  private final BlockingQueue<Throwable> errors = new LinkedBlockingQueue<>();
  private final Scheduler<Priority> scheduler =
      Scheduler.standard().pool("domains:1").onError((_, error) -> errors.add(error)).build();
  private final IVar<String> cell = IVar.on(scheduler.executor(DIRECT));

  @BeforeEach
  void start() {
    scheduler.start();
  }

  @AfterEach
  void stop() {
    scheduler.stop();
    assertThat(errors).isEmpty();
  }

  @Test
  void aComputationJoinsACellWithoutHoldingTheWorker() {
    Computation<String> waiting = scheduler.run(DIRECT, cell::join);
    scheduler.submit(DIRECT, () -> cell.fill("x"));
    assertThat(waiting.join()).isEqualTo("x");
  }

  @Test
  void aComputationWaitsForAStageWithoutHoldingTheWorker() {
    CompletableFuture<String> stage = new CompletableFuture<>();
    Computation<String> waiting = scheduler.run(DIRECT, () -> IVar.from(stage).join());
    scheduler.submit(DIRECT, () -> stage.complete("x"));
    assertThat(waiting.result().toCompletionStage().toCompletableFuture().join()).isEqualTo("x");
  }

  @Test
  void aWaitIsReleasedByTheFillItselfAndNotByTheCellsExecutor() {
    IVar<String> stuck = IVar.on(_ -> {});
    Computation<List<Event>> waiting =
        scheduler.run(DIRECT, () -> scheduler.await(Event.filled(stuck)));
    stuck.fail(new IOException("a failure counts too"));
    assertThat(waiting.join()).containsExactly(Event.filled(stuck));
  }

  @Test
  void aComputationWaitsForACellBesideASocketAndADelay() throws IOException {
    Pipe pipe = Pipe.open();
    try (Pipe.SourceChannel source = pipe.source();
        Pipe.SinkChannel sink = pipe.sink()) {
      source.configureBlocking(false);
      Event filled = Event.filled(cell);
      Event readable = Event.read(source);
      Event soon = Event.delay(Duration.ofMillis(1));
      Event distant = Event.delay(Duration.ofDays(1));
      assertThat(awaiting(filled, readable, soon).join()).containsExactly(soon);

      Computation<List<Event>> forBytes = awaiting(filled, readable, distant);
      sink.write(ByteBuffer.allocate(1));
      assertThat(forBytes.join()).containsExactly(readable);

      source.read(ByteBuffer.allocate(1));
      Computation<List<Event>> forCell = awaiting(filled, readable, distant);
      cell.fill("x");
      assertThat(forCell.join()).containsExactly(filled);
    }
  }

  private Computation<List<Event>> awaiting(Event... events) {
    return scheduler.run(DIRECT, () -> scheduler.await(events));
  }

  @Test
  void aPlainTaskWaitsForACellAsAnEvent() {
    IVar<String> copy = IVar.on(Runnable::run);
    scheduler.add(
        Task.of(
            DIRECT,
            List.of(Event.filled(cell)),
            _ -> {
              copy.fill(cell.join());
              return List.of();
            }));
    cell.fill("x");
    assertThat(copy.join()).isEqualTo("x");
  }

  @Test
  void aPlainTaskMayNotJoinAPendingCell() throws Exception {
    scheduler.submit(DIRECT, cell::join);
    assertThat(errors.take()).isInstanceOf(IllegalStateException.class);
  }

  @Test
  void cancellingAComputationEndsItsJoinAndLeavesTheCell() {
    Computation<String> waiting = scheduler.run(DIRECT, cell::join);
    assertThat(waiting.cancel()).isTrue();
    assertThatThrownBy(waiting::join).isInstanceOf(CancellationException.class);
    assertThat(cell.isDone()).isFalse();
  }

  @Test
  void anInterruptDoesNotEndAnOutsideThreadsJoin() {
    Thread outside = Thread.currentThread();
    scheduler.submit(
        DIRECT,
        () -> {
          outside.interrupt();
          scheduler.schedule(DIRECT, Duration.ofMillis(5), () -> cell.fill("x"));
        });
    assertThat(cell.join()).isEqualTo("x");
    assertThat(Thread.interrupted()).isTrue();
  }

  @Test
  void aCallbackThatThrowsGoesToOnError() throws Exception {
    RuntimeException thrown = new RuntimeException("bug");
    cell.addCallback(_ -> {
      throw thrown;
    });
    cell.fill("x");
    assertThat(errors.take()).isSameAs(thrown);
  }

  @Test
  void callbacksThatAStopDropsStillRun() {
    Scheduler<Priority> unstarted = Scheduler.standard().pool("domains:1").build();
    IVar<String> source = IVar.on(unstarted.executor(DIRECT));
    IVar<Integer> length = source.map(String::length);
    source.fill("four");
    assertThat(length.isDone()).isFalse();
    unstarted.stop();
    assertThat(length.join()).isEqualTo(4);
  }

  @Test
  void whatIsDerivedFromAStoppedComputationFails() {
    IVar<Integer> length = scheduler.run(DIRECT, cell::join).result().map(String::length);
    scheduler.stop();
    assertThatThrownBy(length::join).isInstanceOf(CancellationException.class);
  }
}
