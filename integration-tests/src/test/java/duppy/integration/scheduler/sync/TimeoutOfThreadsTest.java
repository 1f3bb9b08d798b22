package duppy.integration.scheduler.sync;

import static duppy.api.Priority.direct;
import static duppy.api.Priority.threaded;
import static duppy.api.sync.Scope.withTimeout;
import static duppy.integration.scheduler.fixtures.EachCaller.sleepForever;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import duppy.api.Body;
import duppy.api.Cancelled;
import duppy.api.Priority;
import duppy.api.ivar.IVar;
import duppy.api.sync.Channel;
import duppy.api.sync.Scope;
import duppy.integration.scheduler.fixtures.EachCaller;
import duppy.integration.scheduler.fixtures.RankedFixture;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Timeouts and scopes of callers that are no computation, and that a timeout interrupts. */
class TimeoutOfThreadsTest extends RankedFixture {
  private static final Duration SOON = ofMillis(10);

  /** Returns what the body throws, and checks that it leaves no interrupt behind. */
  private CompletableFuture<Throwable> failureOn(String kind, Steps body) {
    CompletableFuture<Throwable> thrown = new CompletableFuture<>();
    Runnable run =
        () -> {
          Throwable failure = catchThrowable(body::run);
          thrown.complete(Thread.interrupted() ? new AssertionError("interrupted") : failure);
        };
    switch (kind) {
      case "ranked" -> ranked(direct(10), run::run);
      case "task" -> s.submit(threaded(10), run);
      default -> Thread.ofPlatform().daemon().start(run);
    }
    return thrown;
  }

  @ParameterizedTest
  @ValueSource(strings = {"ranked", "task", "outside"})
  void aWaitOfTheJdkIsInterrupted(String kind) {
    start("domains:1");
    assertThat(failureOn(kind, () -> withTimeout(s, SOON, EachCaller::sleepForever)).join())
        .isInstanceOf(TimeoutException.class)
        .hasCauseInstanceOf(InterruptedException.class);
  }

  @ParameterizedTest
  @ValueSource(strings = {"ranked", "task", "outside"})
  void aTimeoutInTheCleanUpAfterAnotherInterruptsToo(String kind) {
    start("domains:1");
    Body<Boolean, Exception> cleanUp = () -> withTimeout(s, SOON, EachCaller::sleepForever);
    Body<Boolean, Exception> body =
        () -> {
          try {
            return sleepForever();
          } finally {
            trace.add("" + catchThrowable(() -> s.shielded(LONG, cleanUp)).getClass());
          }
        };
    assertThat(failureOn(kind, () -> withTimeout(s, SOON, body)).join())
        .isInstanceOf(TimeoutException.class);
    assertThat(trace).containsExactly("" + TimeoutException.class);
  }

  /** The wait ends well, and the deadline passes before the thread's rank gets to run. */
  @ParameterizedTest
  @ValueSource(strings = {"send", "scope"})
  void aDeadlineThatPassesWhileTheThreadIsReadyStillInterruptsIt(String wait) {
    start("domains:1");
    Channel<String> channel = Channel.bounded(s, 0);
    Duration timeout = ofMillis(50);
    AtomicBoolean passed = flag();
    Body<Boolean, Exception> body =
        () -> {
          s.schedule(direct(0), timeout.multipliedBy(2), () -> passed.set(true));
          // The flood comes after the fork or the receiver, and before the thread.
          Runnable starve = () -> flood(direct(5), passed);
          if (wait.equals("send")) {
            s.submit(direct(1), channel::tryReceive);
            starve.run();
            channel.send("taken");
          } else {
            Scope.run(s, scope -> scope.launch(direct(1), starve::run));
          }
          return sleepForever();
        };
    assertThat(failureOn("ranked", () -> withTimeout(s, timeout, body)).join())
        .isInstanceOf(TimeoutException.class);
  }

  @Test
  void theJoinOfAnOutsideThreadTimesOut() {
    start("domains:1");
    IVar<String> never = IVar.on(Runnable::run);
    assertThatThrownBy(() -> withTimeout(s, SOON, never::join))
        .isInstanceOf(TimeoutException.class);
    assertThat(Thread.interrupted()).isFalse();
  }

  @Test
  void anOutsideThreadOwnsAScopeAndAPlainTaskOnlyInsideBlocking() throws Exception {
    start("threads:1");
    Scope.Owner<Priority, Integer> sum =
        scope -> scope.fork(direct(1), () -> 1).join() + scope.fork(direct(2), () -> 2).join();
    assertThat(Scope.run(s, sum)).isEqualTo(3);
    assertThat(failureOn("task", () -> Scope.run(s, sum)).join())
        .isInstanceOf(IllegalStateException.class);
    start("domains:1");
    assertThat(failureOn("task", () -> s.blocking(() -> Scope.run(s, sum))).join()).isNull();
  }

  @ParameterizedTest
  @ValueSource(strings = {"ranked", "outside"})
  void aForkAfterAStopEndsTheScope(String kind) {
    start("domains:1");
    Latch latch = latch();
    Scope.Owner<Priority, Object> body =
        scope -> {
          latch.pass();
          return scope.launch(direct(1), () -> trace.add("ran")).join();
        };
    CompletableFuture<Throwable> failure = failureOn(kind, () -> Scope.run(s, body));
    latch.awaitArrival();
    s.stop();
    latch.open();
    assertThat(failure.join()).isInstanceOf(Cancelled.class);
    assertThat(trace).isEmpty();
  }

  @Test
  void aTimeoutOutlivesAStop() {
    start("domains:1");
    Body<Boolean, Exception> body =
        () -> {
          s.stop();
          return sleepForever();
        };
    assertThat(failureOn("ranked", () -> withTimeout(s, ofMillis(50), body)).join())
        .isInstanceOf(TimeoutException.class);
  }
}
