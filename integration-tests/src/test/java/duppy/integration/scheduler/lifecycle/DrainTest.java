package duppy.integration.scheduler.lifecycle;

import static duppy.api.Priority.direct;
import static duppy.api.Priority.immediate;
import static duppy.api.Priority.threaded;
import static java.time.Duration.ofMillis;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import duppy.api.Computation;
import duppy.api.Event;
import duppy.api.Priority;
import duppy.api.Task;
import duppy.api.sync.Permits;
import duppy.api.sync.Scope;
import duppy.api.sync.Serial;
import duppy.integration.scheduler.fixtures.BothEngines;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A drain finishes what was accepted, and takes nothing more from outside. */
class DrainTest extends BothEngines {
  private static final Executor OUTSIDE = body -> Thread.ofPlatform().daemon().start(body);

  /** Returns once the drain has begun. */
  private CompletableFuture<Boolean> beginDrain() {
    CompletableFuture<Boolean> drained =
        CompletableFuture.supplyAsync(() -> s.drain(LONG), OUTSIDE);
    until(() -> !s.admits(direct(0)));
    return drained;
  }

  /** Each way to add work, which runs {@code done} at its end. */
  private List<Consumer<Runnable>> waysToAdd() {
    Serial serial = Serial.of(s, direct(30));
    Executor view = s.executor(threaded(31));
    Priority chained = direct(32);
    return List.of(
        done -> s.execute(immediate(), done),
        done -> s.submit(direct(20), () -> s.submit(threaded(21), done)),
        done -> s.schedule(direct(22), ofMillis(2), done),
        done ->
            s.launch(
                direct(23),
                () -> {
                  s.reschedule(direct(24), ofMillis(1));
                  s.call(threaded(25), () -> true);
                  Scope.run(s, scope -> scope.launch(immediate(), done::run));
                }),
        done ->
            s.add(
                Task.of(
                    chained,
                    List.of(Event.delay(ofMillis(1))),
                    _ -> {
                      done.run();
                      return List.of();
                    })),
        serial::execute,
        view::execute);
  }

  @ParameterizedTest
  @ValueSource(strings = {"domains:2", "threads:2", "growing:1-2", "selective-domains:0-31,16-63"})
  void underLoadNothingThatWasAcceptedIsLost(String pool) {
    start(pool);
    s.every(direct(0), ofMillis(1), _ -> {});
    List<Consumer<Runnable>> ways = waysToAdd();
    AtomicInteger accepted = new AtomicInteger();
    AtomicInteger finished = new AtomicInteger();
    // With little in flight, the drain may end at the very moment that more is added.
    Semaphore room = new Semaphore(50);
    Runnable done =
        () -> {
          finished.incrementAndGet();
          room.release();
        };
    Runnable producer =
        () -> {
          for (int i = 0; ; i++) {
            room.acquireUninterruptibly();
            try {
              ways.get(i % ways.size()).accept(done);
            } catch (RejectedExecutionException refused) {
              room.release();
              return;
            }
            accepted.incrementAndGet();
          }
        };
    var producers =
        Stream.generate(() -> CompletableFuture.runAsync(producer, OUTSIDE)).limit(2).toList();
    until(() -> accepted.get() > 1_000);
    assertThat(s.drain(LONG)).isTrue();
    producers.forEach(CompletableFuture::join);
    assertThat(finished).hasValue(accepted.get());
  }

  @Test
  void itRefusesOutsideWorkWhileTickersGoOn() {
    start("domains:1");
    Permits ticks = Permits.of(s, 0);
    s.every(direct(0), ofMillis(1), _ -> ticks.release());
    Permits go = Permits.of(s, 0);
    s.launch(
        direct(5),
        () -> {
          go.acquire();
          while (ticks.tryAcquire()) {}
          ticks.acquire();
          s.submit(direct(6), note("follow-up"));
        });
    List<Consumer<Runnable>> ways = waysToAdd();
    CompletableFuture<Boolean> drained = beginDrain();
    for (Consumer<Runnable> way : ways) {
      assertThatThrownBy(() -> way.accept(note("refused")))
          .isInstanceOf(RejectedExecutionException.class)
          .hasMessageContaining("draining");
    }
    go.release();
    assertThat(drained.join()).isTrue();
    assertThat(trace).containsExactly("follow-up");
  }

  @Test
  void whatHasNoEndOrIsDueLaterDoesNotHoldItUp() throws Exception {
    start("domains:2");
    Runnable overrun = () -> LockSupport.parkNanos(3_000_000);
    s.every(direct(1), ofMillis(1), _ -> overrun.run());
    s.every(threaded(1), ofMillis(1), _ -> overrun.run());
    var view = s.executor(threaded(2));
    List<? extends Future<?>> series =
        Stream.generate(() -> view.scheduleAtFixedRate(overrun, 0, 1, MILLISECONDS))
            .limit(8)
            .toList();
    s.async(direct(3), Optional::empty);
    s.schedule(direct(4), LONG.multipliedBy(2), note("too late"));
    assertThat(s.drain(LONG)).isTrue();
    assertThat(s.awaitTermination(Duration.ZERO)).isTrue();
    assertThat(series).allMatch(Future::isCancelled);
    assertThat(trace).isEmpty();
  }

  @Test
  void atTheDeadlineItStopsAndSaysSo() {
    start("domains:1");
    Computation<Boolean> endless = s.spawn(direct(5), this::parkForever);
    assertThat(s.drain(ofMillis(10))).isFalse();
    assertThatThrownBy(endless::join).isInstanceOf(CancellationException.class);
  }

  @Test
  void aRankedThreadHoldsItUp() {
    start("domains:1");
    Latch latch = latch();
    Runnable body =
        () -> {
          latch.pass();
          s.submit(direct(6), note("follow-up"));
        };
    s.threadFactory(direct(5)).newThread(body).start();
    latch.awaitArrival();
    CompletableFuture<Boolean> drained = beginDrain();
    latch.open();
    assertThat(drained.join()).isTrue();
    assertThat(trace).containsExactly("follow-up");
  }

  @Test
  void theScopeOfAnOutsideThreadHoldsItUpAndANewOneIsRefused() throws Exception {
    start("domains:1");
    Semaphore ticks = new Semaphore(0);
    s.every(direct(0), ofMillis(1), _ -> ticks.release());
    Latch latch = latch();
    Scope.Owner<Priority, Integer> inner = scope -> scope.fork(direct(5), () -> 7).join();
    FutureTask<Integer> owner =
        new FutureTask<>(() -> Scope.run(s, _ -> latch.pass() ? Scope.run(s, inner) : 0));
    OUTSIDE.execute(owner);
    latch.awaitArrival();
    CompletableFuture<Boolean> drained = beginDrain();
    assertThatThrownBy(() -> Scope.run(s, inner)).isInstanceOf(RejectedExecutionException.class);
    ticks.drainPermits();
    until(() -> drained.isDone() || ticks.availablePermits() > 20);
    latch.open();
    assertThat(owner.get()).isEqualTo(7);
    assertThat(drained.join()).isTrue();
  }

  @Test
  void fromInsideItOnlyBegins() throws Exception {
    start("domains:1");
    s.submit(
        direct(5),
        () -> {
          trace.add("" + s.drain(LONG));
          s.schedule(direct(6), ofMillis(5), note("follow-up"));
        });
    assertThat(s.awaitTermination(LONG)).isTrue();
    assertThat(trace).containsExactly("false", "follow-up");
  }
}
