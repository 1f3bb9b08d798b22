package duppy.integration.scheduler.computations;

import static duppy.api.Priority.direct;
import static duppy.api.Priority.immediate;
import static duppy.api.Priority.threaded;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import duppy.api.Computation;
import duppy.api.Event;
import duppy.api.Execution;
import duppy.api.Priority;
import duppy.api.Snapshot;
import duppy.api.Task;
import duppy.api.Wrapper;
import duppy.integration.scheduler.fixtures.BothEngines;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ComputationTest extends BothEngines {
  private static final ThreadLocal<String> REQUEST = new ThreadLocal<>();

  @Test
  void theEngineIsTheOneAskedFor() {
    build(on("domains:1"));
    assertThat(s.snapshot().engine()).isEqualTo(engine);
  }

  @Test
  void runReturnsAtTheFirstParkAndWorkAddedBeforeStartProceeds() {
    build(on("domains:1"));
    s.submit(direct(0), note("task"));
    Computation<Integer> computation =
        s.run(
            direct(1),
            () -> {
              trace.add("first slice");
              s.reschedule(direct(1), ofMillis(1));
              trace.add("second slice");
              return 7;
            });
    assertThat(trace).containsExactly("first slice");
    s.start();
    assertThat(computation.join()).isEqualTo(7);
    assertThat(trace).containsExactly("first slice", "task", "second slice");
  }

  @ParameterizedTest
  @ValueSource(strings = {"domains:1", "threads:2"})
  void runBorrowsItsCallersWorkerAndTurnButNotItsLocks(String pool) {
    start(pool);
    Object lock = new Object();
    Computation<Boolean> outer =
        s.spawn(
            direct(0),
            () -> {
              Computation<Boolean> inner;
              synchronized (lock) {
                inner = s.run(direct(0), () -> Thread.holdsLock(lock));
              }
              return inner.result().isDone() && !inner.join();
            });
    assertThat(outer.join()).isTrue();
  }

  @Test
  void threadLocalsAndTheStackSurviveMovesBetweenClasses() {
    start("domains:2");
    Computation<Boolean> computation =
        s.spawn(
            immediate(),
            () -> {
              Thread own = Thread.currentThread();
              REQUEST.set("mine");
              int depth = own.getStackTrace().length;
              for (Priority next : List.of(threaded(1), direct(1), immediate(), threaded(2))) {
                s.reschedule(next);
                assertThat(Thread.currentThread()).isSameAs(own);
                assertThat(REQUEST.get()).isEqualTo("mine");
                assertThat(own.getStackTrace()).hasSize(depth);
              }
              return own.isVirtual() && s.inComputation();
            });
    assertThat(computation.join()).isTrue();
    assertThat(s.inComputation()).isFalse();
  }

  @Test
  void anUrgentComputationOvertakesAThousandOthersAfterEveryResume() {
    build(on("domains:1"));
    List<Integer> order = new ArrayList<>();
    Computation<?> last = null;
    for (int i = 0; i < 1_000; i++) {
      int id = i;
      last =
          s.spawn(
              direct(40),
              () -> {
                if (id == 500) {
                  s.spawn(direct(0), () -> rescheduleThrice(order));
                }
                return order.add(id);
              });
    }
    s.start();
    last.join();
    List<Integer> expected = new ArrayList<>(IntStream.range(0, 1_000).boxed().toList());
    expected.addAll(501, List.of(-1, -1, -1));
    assertThat(order).isEqualTo(expected);
  }

  @Test
  void theComputationsOfOneBatchKeepItsOrderAmongPlainTasksAndEndings() {
    build(on("domains:1"));
    for (String name : List.of("a", "bb", "ccc", "ddd")) {
      s.run(
          immediate(),
          () -> {
            for (int round = 0; round < name.length(); round++) {
              s.reschedule(immediate());
              trace.add(name + s.snapshot().running());
              if (name.equals("bb") && round == 0) {
                s.submit(immediate(), note("task"));
              }
            }
            return name;
          });
    }
    s.start();
    awaitTrace(10);
    assertThat(String.join(" ", trace)).isEqualTo("a1 bb1 ccc1 ddd1 task bb1 ccc1 ddd1 ccc1 ddd1");
  }

  private boolean rescheduleThrice(List<Integer> order) {
    for (int i = 0; i < 3; i++) {
      order.add(-1);
      s.reschedule(direct(0));
    }
    return true;
  }

  @Test
  void aResumerWorksFromAnyThreadAnyNumberOfTimesAndOnlyForItsOwnPark() throws Exception {
    start("domains:1");
    BlockingQueue<Runnable> resumers = new LinkedBlockingQueue<>();
    Computation<List<Boolean>> computation =
        s.spawn(
            direct(0),
            () -> {
              s.suspend(direct(0), Runnable::run);
              return List.of(
                  s.suspend(direct(0), LONG, resumers::add),
                  s.suspend(direct(0), ofMillis(1), resumers::add),
                  s.suspend(threaded(0), LONG, resumers::add));
            });
    Runnable first = resumers.take();
    first.run();
    Runnable late = resumers.take();
    Runnable third = resumers.take();
    first.run();
    late.run();
    awaitWaiting(1);
    third.run();
    assertThat(computation.join()).containsExactly(true, false, true);
  }

  @Test
  void callRunsElsewhereAndBringsBackTheResultOrTheCheckedException() {
    start("domains:1");
    Computation<String> computation =
        s.spawn(
            direct(0),
            () -> {
              String where = s.call(threaded(9), () -> Thread.currentThread().getName());
              assertThat(s.snapshot().counts())
                  .contains(new Snapshot.Count(Execution.DIRECT, 0, 0, 0, 1));
              try {
                return s.call(threaded(9), () -> Files.readString(Path.of("no such file")));
              } catch (IOException expected) {
                return where;
              }
            });
    assertThat(computation.join()).contains("auxiliary");
  }

  @Test
  void parkedThreadedComputationsHoldNoSlotSoTheirChildrenRun() {
    start(on("domains:1").maxBlocking(2));
    Latch bothRunning = latch();
    Callable<Integer> parent = () -> bothRunning.pass() ? s.spawn(threaded(0), () -> 21).join() : 0;
    Computation<Integer> first = s.spawn(threaded(0), parent);
    Computation<Integer> second = s.spawn(threaded(0), parent);
    bothRunning.awaitArrival();
    bothRunning.awaitArrival();
    bothRunning.open();
    assertThat(first.join() + second.join()).isEqualTo(42);
  }

  @Test
  void parkingOrJoiningInAPlainTaskNamesTheMend() throws Exception {
    start("domains:1");
    Computation<?> unfinished = s.spawn(direct(0), this::parkForever);
    s.submit(direct(0), () -> s.reschedule(direct(0)));
    s.submit(direct(0), unfinished::join);
    s.submit(threaded(0), this::parkForever);
    errors.add(catchThrowable(this::parkForever));
    for (int i = 0; i < 4; i++) {
      assertThat(errors.take())
          .isInstanceOf(IllegalStateException.class)
          .hasMessageContainingAll("run", "blocking");
    }
  }

  @Test
  void insideBlockingAWaitKeepsTheWorkerAndCallRunsInPlace() {
    start("domains:1");
    Computation<Boolean> computation =
        s.spawn(
            direct(5),
            () ->
                s.blocking(() -> {
                  s.submit(direct(0), note("other"));
                  s.reschedule(direct(5), ofMillis(5));
                  trace.add("waited");
                  return s.call(threaded(0), Thread::currentThread).equals(Thread.currentThread());
                }));
    assertThat(computation.join()).isTrue();
    s.submit(
        direct(1),
        () -> trace.add("" + s.blocking(() -> s.suspend(direct(1), ofMillis(1), _ -> {}))));
    awaitTrace(3);
    assertThat(trace).containsExactly("waited", "other", "false");
  }

  @Test
  void aFailureGoesToTheResultAndToOnError() {
    start("domains:1");
    IOException failure = new IOException("broken");
    Computation<?> computation =
        s.spawn(
            direct(0),
            () -> {
              throw failure;
            });
    assertThatThrownBy(computation::join).isInstanceOf(CompletionException.class).hasCause(failure);
    assertThat(errors.poll()).isSameAs(failure);
    assertThat(computation.cancel()).isFalse();
  }

  @Test
  void aComputationAndATaskThatWantOneLockBothFinishOnOneWorker() {
    start("domains:1");
    ReentrantLock lock = new ReentrantLock();
    Runnable contend =
        () -> {
          lock.lock();
          try {
            trace.add("locked");
          } finally {
            lock.unlock();
          }
        };
    lock.lock();
    try {
      s.spawn(direct(0), Executors.callable(contend));
      s.submit(direct(0), contend);
      until(lock::hasQueuedThreads);
      assertThat(s.snapshot().ready()).isEqualTo(1);
    } finally {
      lock.unlock();
    }
    awaitTrace(2);
  }

  @Test
  void anInterruptStaysWithItsComputationAndDoesNotEndAPark() {
    start("domains:1");
    Computation<Boolean> computation =
        s.spawn(
            direct(0),
            () -> {
              Thread.currentThread().interrupt();
              s.submit(direct(0), () -> trace.add("" + Thread.currentThread().isInterrupted()));
              return !s.suspend(direct(1), ofMillis(5), _ -> {}) && Thread.interrupted();
            });
    assertThat(computation.join()).isTrue();
    assertThat(trace).containsExactly("false");
  }

  @Test
  void theWrapperCarriesContextToEachBodyAndLeaksItToNone() throws Exception {
    start(on("domains:1").wrapper(new CarryRequest()));
    REQUEST.set("a");
    Computation<String> computation =
        s.run(
            direct(0),
            () -> {
              s.reschedule(direct(9), ofMillis(2));
              return REQUEST.get() + s.call(threaded(0), REQUEST::get);
            });
    REQUEST.set("b");
    s.submit(direct(0), () -> Integer.parseInt(REQUEST.get()));
    Task<Priority> followUp =
        Task.of(
            direct(0),
            List.of(Event.delay(Duration.ZERO)),
            _ -> trace.add(REQUEST.get()) ? List.of() : null);
    s.add(Task.of(direct(0), List.of(Event.delay(Duration.ZERO)), _ -> List.of(followUp)));
    REQUEST.remove();
    s.submit(direct(1), () -> trace.add("" + REQUEST.get()));
    assertThat(errors.take()).hasMessageContaining("\"b\"");
    assertThat(computation.join()).isEqualTo("aa");
    awaitTrace(2);
    assertThat(trace).containsExactly("b", "null");
  }

  @Test
  void onTheThreadsPoolOnlyUnlockedAndParksGiveUpTheTurn() {
    start("threads:2");
    Latch locked = latch();
    Latch unlocked = latch();
    Computation<Boolean> computation =
        s.spawn(
            threaded(0),
            () -> {
              s.blocking(locked::pass);
              trace.add("still mine");
              return s.unlocked(() -> {
                s.reschedule(threaded(0));
                return unlocked.pass();
              });
            });
    locked.awaitArrival();
    s.submit(direct(0), note("other"));
    until(() -> s.snapshot().ready() == 0);
    locked.open();
    unlocked.awaitArrival();
    runOne(direct(0));
    unlocked.open();
    assertThat(computation.join()).isTrue();
    runOne(direct(0));
    assertThat(trace).containsExactly("still mine", "other");
  }

  private static final class CarryRequest implements Wrapper<Priority> {
    @Override
    public <T> Callable<T> wrap(Priority priority, Callable<T> body) {
      String captured = REQUEST.get();
      return () -> {
        assertThat(REQUEST.get()).isNull();
        REQUEST.set(captured);
        try {
          return body.call();
        } finally {
          REQUEST.remove();
        }
      };
    }
  }
}
