package duppy.integration.scheduler.failures;

import static duppy.api.Priority.direct;
import static duppy.api.Priority.immediate;
import static duppy.api.Priority.threaded;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import duppy.api.Computation;
import duppy.api.Event;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.Task;
import duppy.api.internal.computation.ComputationEngine;
import duppy.api.internal.engine.Crash;
import duppy.api.internal.engine.Engine;
import duppy.api.internal.engine.EngineBuilder;
import duppy.api.internal.platform.Platform;
import duppy.integration.scheduler.fixtures.CapturedLog;
import duppy.integration.scheduler.fixtures.FaultyPlatform;
import duppy.integration.scheduler.fixtures.Fixture;
import duppy.integration.scheduler.fixtures.OwnJvm;
import java.io.IOException;
import java.nio.channels.Pipe;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.LogRecord;
import org.junit.jupiter.api.Test;

class FailureTest extends Fixture {
  private final FaultyPlatform platform = new FaultyPlatform();

  private void startOnFaultyPlatform(Scheduler.Builder<Priority> builder) {
    adopt(((EngineBuilder<Priority>) builder).build(platform, ComputationEngine.choose()));
    s.start();
  }

  @Test
  void aFailingTaskAndAFailingHandlerLoseNoWorkerOrSlot() {
    List<Priority> failed = new CopyOnWriteArrayList<>();
    start(
        on("domains:1")
            .maxBlocking(1)
            .onError((priority, _) -> {
              failed.add(priority);
              throw new IllegalStateException("The handler fails on purpose.");
            }));
    List<Priority> classes = List.of(immediate(), direct(1), threaded(2));
    try (CapturedLog log = new CapturedLog()) {
      for (Priority priority : classes) {
        s.submit(
            priority,
            () -> {
              Thread.currentThread().interrupt();
              throw new OutOfMemoryError("The task fails on purpose.");
            });
        s.submit(priority, () -> trace.add("" + Thread.currentThread().isInterrupted()));
      }
      awaitTrace(3);
      assertThat(log.records).hasSize(6);
    }
    assertThat(trace).containsOnly("false");
    assertThat(failed).containsExactlyInAnyOrderElementsOf(classes);
    assertThat(s.snapshot().failures()).isEqualTo(3);
    until(() -> s.snapshot().slotsInUse() == 0);
  }

  @Test
  void byDefaultAFailureIsLoggedWithItsPriority() throws Exception {
    start(Scheduler.standard().pool("domains:1"));
    try (CapturedLog log = new CapturedLog()) {
      s.submit(direct(7), () -> Integer.parseInt("x"));
      LogRecord record = log.records.take();
      assertThat(record.getMessage()).contains("direct(7)");
      assertThat(record.getThrown()).isInstanceOf(NumberFormatException.class);
    }
  }

  @Test
  void aThreadedTaskOutlastsAFailureToMakeItsThread() throws Exception {
    startOnFaultyPlatform(on("domains:1").maxBlocking(1));
    platform.refused = Platform.Role.AUXILIARY;
    try (CapturedLog log = new CapturedLog()) {
      s.submit(threaded(0), note("first"));
      s.submit(threaded(0), note("second"));
      assertThat(log.records.take().getMessage()).contains("Could not start a thread");
    }
    runOne(direct(0));
    platform.refused = null;
    awaitTrace(2);
    assertThat(trace).containsExactly("first", "second");
    until(() -> s.snapshot().slotsInUse() == 0);
  }

  @Test
  void aPoolGrowsOnceThreadsCanBeMadeAgain() throws Exception {
    startOnFaultyPlatform(on("growing:1-2").growAfter(ofMillis(5)));
    occupy(direct(0));
    platform.refused = Platform.Role.WORKER;
    try (CapturedLog log = new CapturedLog()) {
      s.submit(direct(0), note("ran"));
      assertThat(log.records.take().getThrown()).isInstanceOf(OutOfMemoryError.class);
      assertThat(s.snapshot().workers()).isEqualTo(1);
      platform.refused = null;
      awaitTrace(1);
    }
  }

  @Test
  void aStartThatGetsNoThreadsStopsTheScheduler() throws Exception {
    platform.refused = Platform.Role.WORKER;
    assertThatThrownBy(() -> startOnFaultyPlatform(on("domains:2")))
        .isInstanceOf(OutOfMemoryError.class);
    assertThat(s.awaitTermination(LONG)).isTrue();
  }

  @Test
  void aCrashOfTheEventLoopDropsWaitersRunsReadyTasksAndTellsOnFatal() throws Exception {
    CompletableFuture<Throwable> fatal = new CompletableFuture<>();
    startOnFaultyPlatform(on("domains:1").onFatal(fatal::complete));
    Latch worker = occupy(direct(0));
    s.submit(direct(0), note("ready"));
    s.schedule(direct(0), LONG, note("not ready"));
    Pipe pipe = Pipe.open();
    try (var source = pipe.source();
        var _ = pipe.sink()) {
      source.configureBlocking(false);
      Computation<?> parked = s.run(direct(0), () -> s.await(Event.read(source)));
      assertThat(fatal.join()).hasMessage("The poller broke.");
      worker.open();
      assertThatThrownBy(parked::join).isInstanceOf(CancellationException.class);
    }
    assertThat(s.awaitTermination(LONG)).isTrue();
    assertThat(trace).containsExactly("ready");
  }

  @Test
  void aTaskThatWaitsOnABrokenPollerNeverRuns() throws Exception {
    startOnFaultyPlatform(on("domains:1").onFatal(_ -> {}));
    Pipe pipe = Pipe.open();
    try (var source = pipe.source();
        var _ = pipe.sink()) {
      source.configureBlocking(false);
      Latch worker = occupy(direct(0));
      s.add(
          Task.of(
              direct(0), List.of(Event.read(source)), _ -> trace.add("ran") ? List.of() : null));
      until(s.executor(direct(0))::isShutdown);
      worker.open();
      assertThat(s.awaitTermination(LONG)).isTrue();
    }
    assertThat(trace).isEmpty();
  }

  @Test
  void aCrashAmidManyReadySocketsStillStopsTheScheduler() throws Exception {
    platform.pollersBreak = false;
    platform.allAreReadyAtTheBreak = true;
    startOnFaultyPlatform(on("domains:1").onFatal(_ -> {}));
    Pipe pipe = Pipe.open();
    try (var source = pipe.source();
        var _ = pipe.sink()) {
      source.configureBlocking(false);
      for (int i = 0; i < 100; i++) {
        s.add(Task.of(immediate(), List.of(Event.read(source)), _ -> List.of()));
      }
      platform.pollersBreak = true;
      assertThat(s.awaitTermination(ofSeconds(10))).isTrue();
    }
  }

  @Test
  void aStopThatOvertakesACrashStillEndsATaskThatWasReady() throws Exception {
    startOnFaultyPlatform(on("domains:2").onFatal(_ -> {}));
    List<Latch> workers = List.of(occupy(direct(0)), occupy(direct(0)));
    s.add(Task.of(direct(0), List.of(Event.delay(Duration.ZERO)), _ -> List.of()));
    Pipe pipe = Pipe.open();
    try (var source = pipe.source();
        var _ = pipe.sink()) {
      source.configureBlocking(false);
      platform.pollersBreak = false;
      platform.onPollerClose = s::stop;
      s.add(Task.of(direct(0), List.of(Event.read(source)), _ -> List.of()));
      Crash.now(s, new IOException("The event loop fails on purpose."));
      until(((Engine<Priority>) s).view().state()::isStopping);
      workers.forEach(Latch::open);
      assertThat(s.awaitTermination(ofSeconds(10))).isTrue();
    }
  }

  @Test
  void byDefaultACrashEndsTheJvmEvenUnderAHookThatStopsTheScheduler() throws Exception {
    OwnJvm.Result result = OwnJvm.run(Crashes.class, "while running");
    assertThat(result.output()).contains("event loop crashed", "The poller broke.", "hook done");
    assertThat(result.exitCode()).isEqualTo(1);
  }

  @Test
  void aCrashDuringJvmShutdownIsNotFatal() throws Exception {
    OwnJvm.Result result = OwnJvm.run(Crashes.class, "while exiting");
    assertThat(result.output()).contains("hook done").doesNotContain("crashed");
    assertThat(result.exitCode()).isZero();
  }

  @Test
  void aSubmittersOrderHoldsWhileThePoolGrowsAWorkerThatIsSlowToBegin() {
    Latch secondWorker = latch();
    platform.onThreadBegan =
        () -> {
          if (Thread.currentThread().getName().endsWith("worker-1")) {
            secondWorker.pass();
          }
        };
    startOnFaultyPlatform(on("growing:1-2").growAfter(Duration.ofMillis(1)));
    Latch submitter = latch();
    s.submit(
        Priority.immediate(),
        () -> {
          CompletableFuture.runAsync(() -> s.submit(Priority.immediate(), () -> {})).join();
          s.submit(Priority.immediate(), note("first"));
          submitter.pass();
          s.submit(Priority.immediate(), note("second"));
        });
    until(() -> s.snapshot().workers() == 2);
    submitter.open();
    awaitTrace(2);
    assertThat(trace).containsExactly("first", "second");
  }

  static final class Crashes {
    public static void main(String[] args) throws Exception {
      Scheduler.Builder<Priority> builder = Scheduler.standard();
      if (args[0].equals("and halts")) {
        builder.onFatal(_ -> Runtime.getRuntime().halt(2));
      }
      Scheduler<Priority> s =
          ((EngineBuilder<Priority>) builder)
              .build(new FaultyPlatform(), ComputationEngine.choose());
      Pipe.SourceChannel source = Pipe.open().source();
      source.configureBlocking(false);
      Task<Priority> crash = Task.of(direct(0), List.of(Event.read(source)), _ -> List.of());
      boolean exiting = args[0].equals("while exiting");
      Runnable hook =
          () -> {
            if (exiting) {
              s.add(crash);
              until(s.executor(direct(0))::isShutdown);
            }
            s.stop();
            System.out.println("hook done");
          };
      Runtime.getRuntime().addShutdownHook(new Thread(hook));
      s.start();
      if (exiting) {
        System.exit(0);
      }
      s.add(crash);
    }
  }

  @Test
  void aCrashIsPrintedWhateverOnFatalDoes() throws Exception {
    assertThat(OwnJvm.run(Crashes.class, "and halts").output())
        .contains("failed on duppy-1-", "The poller broke.", "BrokenPoller.poll");
  }
}
