package duppy.integration.scheduler.tasks;

import static duppy.api.Priority.direct;
import static duppy.api.Priority.immediate;
import static duppy.api.Priority.threaded;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import duppy.api.Async;
import duppy.api.Computation;
import duppy.api.Event;
import duppy.api.Handle;
import duppy.api.Priority;
import duppy.api.Task;
import duppy.api.Tick;
import duppy.api.ivar.IVar;
import duppy.integration.scheduler.fixtures.Fixture;
import java.io.IOException;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TaskTest extends Fixture {
  @Test
  void aHandlerIsToldEveryEventThatOccurred() {
    build(on("domains:1"));
    IVar<String> cell = IVar.on(Runnable::run);
    Event soon = Event.delay(Duration.ZERO);
    Event past = Event.deadline(s.now().minusSeconds(1));
    CompletableFuture<List<Event>> fired = new CompletableFuture<>();
    s.add(
        Task.of(
            direct(0),
            List.of(soon, Event.delay(LONG), Event.filled(cell), past),
            events -> {
              fired.complete(events);
              return List.of();
            }));
    cell.fill("x");
    s.start();
    assertThat(fired.join()).containsExactly(soon, Event.filled(cell), past);
  }

  @Test
  void followUpsRunAndOneCancelEndsThemAll() {
    start("domains:2");
    Task<Priority> never = Task.of(direct(0), List.of(Event.delay(LONG)), _ -> List.of());
    Handle chain = s.add(soon("first", soon("second", never), never));
    awaitTrace(2);
    awaitWaiting(2);
    assertThat(chain.cancel()).isTrue();
    assertThat(chain.cancel()).isFalse();
    assertThat(s.snapshot().waiting()).isZero();
    assertThat(trace).containsExactly("first", "second");
  }

  @Test
  void aChainCancelledWhileItRunsStartsNoFollowUpAndAFinishedOneCannotBeCancelled() {
    start("domains:1");
    Latch inside = latch();
    Handle running =
        s.add(
            Task.of(
                direct(0),
                List.of(Event.delay(Duration.ZERO)),
                _ -> inside.pass() ? List.of(soon("follow-up")) : List.of()));
    inside.awaitArrival();
    assertThat(running.cancel()).isTrue();
    inside.open();
    Handle finished = s.add(soon("other"));
    runOne(direct(63));
    assertThat(finished.cancel()).isFalse();
    assertThat(trace).containsExactly("other");
  }

  @Test
  void aRefusedFollowUpIsReportedAndItsSiblingStillRuns() throws Exception {
    start("selective-domains:0-7");
    Task<Priority> refused = Task.of(direct(9), List.of(Event.delay(LONG)), _ -> List.of());
    s.add(soon("first", refused, soon("sibling")));
    assertThat(errors.take()).hasMessageContaining("No worker accepts");
    awaitTrace(2);
  }

  @SafeVarargs
  @SuppressWarnings("varargs")
  private Task<Priority> soon(String step, Task<Priority>... next) {
    return Task.of(
        direct(0),
        List.of(Event.delay(Duration.ZERO)),
        _ -> {
          trace.add(step);
          return List.of(next);
        });
  }

  @Test
  void aTaskNeedsAnEvent() {
    assertThatThrownBy(() -> Task.of(direct(0), List.of(), _ -> List.of()))
        .isInstanceOf(IllegalArgumentException.class);
  }

  @Test
  void aDelayNeverFiresEarly() throws Exception {
    start("domains:2");
    Random random = new Random(1);
    CountDownLatch done = new CountDownLatch(500);
    for (int i = 0; i < 500; i++) {
      Duration delay = Duration.ofNanos(random.nextInt(30_000_000));
      Duration due = s.now().plus(delay);
      s.schedule(
          direct(0),
          delay,
          () -> {
            done.countDown();
            assertThat(s.now()).isGreaterThanOrEqualTo(due);
          });
    }
    done.await();
  }

  @Test
  void anyDurationIsLegal() {
    start("domains:1");
    Handle distant = s.schedule(direct(0), ofSeconds(Long.MAX_VALUE), note("distant"));
    Handle slow = s.every(direct(0), ofSeconds(Long.MAX_VALUE), _ -> trace.add("tick"));
    s.schedule(direct(0), ofSeconds(Long.MIN_VALUE), note("past"));
    runOne(direct(63));
    assertThat(trace).containsExactly("past");
    assertThat(distant.cancel() && slow.cancel()).isTrue();
  }

  @Test
  void aCancelledTaskCanBeCollectedBeforeItsDeadline() {
    start(on("domains:1").maxBlocking(1));
    occupy(threaded(0));
    awaitCollection(cancelled(() -> s.schedule(direct(0), LONG, () -> {})));
    awaitCollection(cancelled(() -> s.submit(threaded(0), () -> {})));
    awaitCollection(cancelled(() -> s.every(direct(0), LONG, _ -> {})));
  }

  private static Reference<Handle> cancelled(Supplier<Handle> add) {
    Handle handle = add.get();
    assertThat(handle.cancel()).isTrue();
    return new WeakReference<>(handle);
  }

  @Test
  void exactlyOneOfCancelAndTheBodyWins() {
    start("domains:2");
    int tasks = 100_000;
    AtomicIntegerArray outcomes = new AtomicIntegerArray(tasks);
    AtomicInteger decided = new AtomicInteger();
    List<Priority> priorities = List.of(immediate(), direct(1), threaded(1));
    Random random = new Random(2);
    for (int i = 0; i < tasks; i++) {
      int id = i;
      Runnable decide =
          () -> {
            outcomes.incrementAndGet(id);
            decided.incrementAndGet();
          };
      Handle task = s.schedule(priorities.get(i % 3), Duration.ofNanos(i % 2 * 500L), decide);
      for (int spins = random.nextInt(64); spins > 0; spins--) {
        Thread.onSpinWait();
      }
      if (task.cancel()) {
        decide.run();
      }
    }
    until(() -> decided.get() >= tasks);
    s.stop();
    assertThat(IntStream.range(0, tasks).map(outcomes::get).distinct()).containsExactly(1);
  }

  @Test
  void aTickerKeepsItsGridNeverOverlapsAndOutlivesAFailure() throws Exception {
    start("domains:2");
    BlockingQueue<Tick> ticks = new LinkedBlockingQueue<>();
    AtomicInteger inside = new AtomicInteger();
    AtomicBoolean failed = new AtomicBoolean();
    Handle ticker =
        s.every(
            threaded(0),
            ofMillis(1),
            tick -> {
              assertThat(inside.incrementAndGet()).isEqualTo(1);
              Thread.sleep(3);
              ticks.add(tick);
              inside.decrementAndGet();
              if (!failed.getAndSet(true)) {
                throw new IOException("once");
              }
            });
    Tick before = ticks.take();
    for (int i = 0; i < 5; i++) {
      Tick tick = ticks.take();
      assertThat(tick.skipped()).isPositive();
      assertThat(tick.deadline().minus(before.deadline())).isEqualTo(ofMillis(1 + tick.skipped()));
      before = tick;
    }
    assertThat(ticker.cancel()).isTrue();
    assertThat(ticker.cancel()).isFalse();
    assertThat(errors.take()).hasMessage("once");
  }

  @Test
  void anAsyncTaskSleepsUntilWokenAndRunsAgainAfterItsDelay() {
    start("domains:1");
    Async async =
        s.async(
            direct(0),
            () -> {
              trace.add("run");
              return switch (trace.size()) {
                case 1 -> Optional.of(ofMillis(1));
                case 2 -> Optional.of(LONG);
                default -> Optional.empty();
              };
            });
    runOne(direct(63));
    assertThat(trace).isEmpty();
    async.wakeUp();
    awaitTrace(2);
    runOne(direct(63));
    async.wakeUp();
    runOne(direct(63));
    assertThat(trace).hasSize(3);
    assertThat(s.snapshot().waiting()).isZero();
    async.stop();
    assertThatThrownBy(async::wakeUp).isInstanceOf(IllegalStateException.class);
    assertThatThrownBy(async::stop).isInstanceOf(IllegalStateException.class);
  }

  @Test
  void wakeUpsDuringARunGiveOneMoreRunAfterIt() {
    start("domains:2");
    Latch inside = latch();
    Async async =
        s.async(
            direct(0),
            () -> {
              trace.add("in");
              inside.pass();
              trace.add("out");
              return Optional.empty();
            });
    async.wakeUp();
    inside.awaitArrival();
    async.wakeUp();
    async.wakeUp();
    runOne(direct(63));
    inside.open();
    awaitTrace(4);
    s.stop();
    assertThat(trace).containsExactly("in", "out", "in", "out");
  }

  @Test
  void thePendingLimitRefusesNewWorkButNoResumeOrFollowUp() {
    start(on("domains:1").maxPending(2));
    IVar<String> go = IVar.on(Runnable::run);
    Computation<String> parked = s.spawn(direct(0), go::join);
    s.add(
        Task.of(
            direct(0), List.of(Event.filled(go)), _ -> List.of(soon("a"), soon("b"), soon("c"))));
    assertThatThrownBy(() -> s.submit(direct(0), () -> {}))
        .isInstanceOf(RejectedExecutionException.class)
        .hasMessageContaining("maxPending");
    go.fill("resumed");
    assertThat(parked.join()).isEqualTo("resumed");
    awaitTrace(3);
    runOne(direct(63));
    assertThat(s.schedule(direct(0), LONG, () -> {}).cancel()).isTrue();
    assertThat(s.every(direct(0), LONG, _ -> {}).cancel()).isTrue();
    s.schedule(direct(0), LONG, () -> {});
    s.schedule(direct(0), LONG, () -> {});
    assertThatThrownBy(() -> s.spawn(direct(0), () -> 1))
        .isInstanceOf(RejectedExecutionException.class);
  }
}
