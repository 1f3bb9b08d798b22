package duppy.integration.scheduler.sync;

import static duppy.api.Priority.direct;
import static duppy.api.Priority.threaded;
import static duppy.api.sync.Scope.withTimeout;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import duppy.api.Cancelled;
import duppy.api.sync.Scope;
import duppy.integration.scheduler.fixtures.EachCaller;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;

/** Each body here would wait for a day, so it does not matter how soon the deadline comes. */
class TimeoutTest extends EachCaller {
  private static final Duration SOON = ofMillis(10);

  @Test
  void theCallerIsNotCancelledAndCanParkAgain() {
    start("domains:1");
    Caller<Boolean> caller =
        begin(() -> {
          assertThatThrownBy(() -> withTimeout(s, SOON, this::parkForever))
              .isInstanceOf(TimeoutException.class);
          s.reschedule(direct(10), ofMillis(1));
          return Thread.currentThread().isInterrupted();
        });
    assertThat(caller.value()).isFalse();
    awaitWaiting(0);
  }

  @Test
  void itInterruptsACallAndNoLaterTaskOfThatThread() {
    start(on("domains:1").maxBlocking(1));
    Caller<Boolean> caller =
        begin(() -> {
          assertThatThrownBy(
                  () -> withTimeout(s, SOON, () -> s.call(threaded(5), this::spinUntilInterrupted)))
              .isInstanceOf(TimeoutException.class);
          return s.call(threaded(5), Thread::interrupted);
        });
    assertThat(caller.value()).isFalse();
  }

  private boolean spinUntilInterrupted() {
    while (!Thread.currentThread().isInterrupted()) {
      Thread.yield();
    }
    return true;
  }

  @Test
  void itInterruptsTheCallsOfForks() {
    start("domains:2");
    Caller<Object> caller =
        begin(() ->
            withTimeout(
                s,
                SOON,
                () ->
                    Scope.run(
                        s,
                        scope ->
                            scope.fork(
                                direct(5), () -> s.call(threaded(5), EachCaller::sleepForever)))));
    assertThat(caller.failure()).isInstanceOf(TimeoutException.class);
    awaitWaiting(0);
  }

  @Test
  void itInterruptsACallThatRunsInPlace() {
    start("domains:2");
    Caller<Boolean> caller =
        begin(() -> {
          assertThatThrownBy(() ->
                  withTimeout(
                      s,
                      SOON,
                      () -> s.blocking(() -> s.call(threaded(5), EachCaller::sleepForever))))
              .isInstanceOf(TimeoutException.class);
          return Thread.currentThread().isInterrupted();
        });
    assertThat(caller.value()).isFalse();
  }

  @Test
  void aCancelStillWaitsForACallAndDoesNotInterruptIt() {
    start("domains:1");
    Latch latch = latch();
    Caller<Boolean> caller =
        begin(() ->
            withTimeout(
                s,
                LONG,
                () ->
                    s.call(
                        threaded(5), () -> latch.pass() && trace.add("" + Thread.interrupted()))));
    latch.awaitArrival();
    caller.cancel();
    runOne(direct(63));
    assertThat(caller.outcome()).isNotDone();
    latch.open();
    assertThat(caller.failure()).isInstanceOf(Cancelled.class);
    assertThat(trace).containsExactly("false");
  }

  @Test
  void aValueOrAFailureOfTheBodyWinsEvenLate() {
    start("domains:1");
    IOException failure = new IOException();
    Caller<String> late =
        begin(() ->
            withTimeout(
                s,
                SOON,
                () -> {
                  assertThatThrownBy(this::parkForever).isInstanceOf(Cancelled.class);
                  return "late";
                }));
    Caller<String> failed =
        begin(() ->
            withTimeout(
                s,
                LONG,
                () -> {
                  throw failure;
                }));
    assertThat(late.value()).isEqualTo("late");
    assertThat(failed.failure()).isSameAs(failure);
  }

  @Test
  void eachTimeoutCatchesOnlyItsOwn() {
    start("domains:1");
    Caller<Boolean> caller =
        begin(() ->
            withTimeout(
                s,
                SOON,
                () -> {
                  try {
                    return withTimeout(s, LONG, this::parkForever);
                  } catch (TimeoutException notItsOwn) {
                    return false;
                  }
                }));
    assertThat(caller.failure()).isInstanceOf(TimeoutException.class);
  }

  @Test
  void aShieldKeepsTheTimeoutAroundItFromCleanUp() {
    start("domains:1");
    Caller<Boolean> caller =
        begin(() ->
            withTimeout(
                s,
                SOON,
                () -> {
                  try {
                    return parkForever();
                  } finally {
                    s.shielded(
                        LONG,
                        () -> {
                          s.reschedule(direct(10), ofMillis(1));
                          return trace.add("cleaned up");
                        });
                  }
                }));
    assertThat(caller.failure()).isInstanceOf(TimeoutException.class);
    assertThat(trace).containsExactly("cleaned up");
  }
}
