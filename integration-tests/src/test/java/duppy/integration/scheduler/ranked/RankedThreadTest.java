package duppy.integration.scheduler.ranked;

import static duppy.api.Priority.direct;
import static duppy.api.Priority.threaded;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import duppy.api.Body;
import duppy.api.Cancelled;
import duppy.api.Event;
import duppy.api.Execution;
import duppy.api.Pool;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.Snapshot;
import duppy.api.Wrapper;
import duppy.api.ivar.IVar;
import duppy.integration.scheduler.fixtures.CapturedLog;
import duppy.integration.scheduler.fixtures.RankedFixture;
import duppy.io.nio.Connection;
import duppy.io.nio.Io;
import duppy.io.nio.Listener;
import duppy.io.nio.UdpSocket;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.StampedLock;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@ValueSource(strings = {"mounted", "portable"})
class RankedThreadTest extends RankedFixture {
  @Parameter String engine;

  @Override
  public String engine() {
    return engine;
  }

  /** One way to wait, and what ends it. */
  record WakeUp(Steps await, Consumer<Thread> wake) {}

  enum Source {
    UNPARK,
    INTERRUPT,
    SLEEP,
    LATCH,
    LOCK,
    NOTIFY,
    SOCKET,
    IVAR,
    DUPPY_TIMER
  }

  private WakeUp wakeUp(Source source) throws IOException {
    return switch (source) {
      case UNPARK -> new WakeUp(LockSupport::park, LockSupport::unpark);
      case INTERRUPT ->
          new WakeUp(
              () ->
                  assertThatThrownBy(() -> Thread.sleep(LONG))
                      .isInstanceOf(InterruptedException.class),
              Thread::interrupt);
      case SLEEP -> new WakeUp(() -> Thread.sleep(400), _ -> {});
      case DUPPY_TIMER -> new WakeUp(() -> s.await(Event.delay(ofMillis(400))), _ -> {});
      case LATCH -> {
        CountDownLatch latch = new CountDownLatch(1);
        yield new WakeUp(latch::await, _ -> latch.countDown());
      }
      case LOCK -> {
        Lock lock = new StampedLock().asWriteLock();
        assertThat(lock.tryLock()).isTrue();
        yield new WakeUp(lock::lockInterruptibly, _ -> lock.unlock());
      }
      case NOTIFY -> {
        AtomicBoolean notified = new AtomicBoolean();
        Object monitor = new Object();
        yield new WakeUp(
            () -> {
              synchronized (monitor) {
                while (!notified.get()) {
                  monitor.wait();
                }
              }
            },
            _ -> {
              synchronized (monitor) {
                notified.set(true);
                monitor.notifyAll();
              }
            });
      }
      case SOCKET -> {
        Pipe pipe = Pipe.open();
        yield new WakeUp(
            () -> {
              try (Pipe.SourceChannel channel = pipe.source()) {
                channel.read(ByteBuffer.allocate(1));
              }
            },
            _ -> unchecked(pipe.sink()::close).run());
      }
      case IVAR -> {
        IVar<Boolean> cell = IVar.on(Runnable::run);
        yield new WakeUp(cell::join, _ -> cell.fill(true));
      }
    };
  }

  @ParameterizedTest
  @EnumSource
  void aWakeUpQueuesAtTheThreadsRank(Source source) throws Exception {
    start("domains:1");
    Map<Thread, WakeUp> threads = new LinkedHashMap<>();
    for (int rank : List.of(50, 10, 30)) {
      WakeUp wakeUp = wakeUp(source);
      Steps steps =
          () -> {
            wakeUp.await().run();
            trace.add("thread " + rank);
          };
      threads.put(waiting(direct(rank), steps), wakeUp);
    }
    AtomicBoolean over = spin(direct(0));
    threads.forEach((thread, wakeUp) -> wakeUp.wake().accept(thread));
    until(() -> s.snapshot().ready() == 3);
    s.submit(direct(40), note("task 40"));
    s.submit(direct(20), note("task 20"));

    over.set(true);
    awaitTrace(5);
    assertThat(trace).containsExactly("thread 10", "task 20", "thread 30", "task 40", "thread 50");
  }

  @Test
  void threadsAndTasksOfOneRankRunOldestFirstThoughTheirStacksAreTaken() {
    start("domains:1");
    Thread woken =
        waiting(
            direct(5),
            () -> {
              LockSupport.park();
              trace.add("woken");
            });
    AtomicBoolean over = spin(direct(0));
    s.submit(direct(5), note("first task"));
    LockSupport.unpark(woken);
    ranked(direct(5), () -> trace.add("new"));
    s.submit(direct(5), note("last task"));
    assertThat(woken.getStackTrace()).isNotEmpty();
    assertThat(s.snapshot().ready()).isEqualTo(4);
    over.set(true);
    awaitTrace(4);
    assertThat(trace).containsExactly("first task", "woken", "new", "last task");
  }

  @Test
  void everyParkWithAPriorityGoesOnAtIt() throws Exception {
    start("domains:1");
    List<Consumer<Priority>> parks =
        List.of(
            s::reschedule,
            next -> s.reschedule(next, Duration.ZERO),
            next -> s.suspend(next, Runnable::run),
            next -> s.await(next, Event.filled(IVar.of(1))));
    for (Consumer<Priority> park : parks) {
      trace.clear();
      ranked(
              direct(1),
              () -> {
                s.submit(direct(20), note("task"));
                park.accept(direct(40));
                trace.add("thread at " + s.currentPriority().orElseThrow());
              })
          .join();
      assertThat(trace).containsExactly("task", "thread at direct(40)");
    }
  }

  @Test
  void currentPriorityIsThatOfWhateverTheSchedulerRuns() throws Exception {
    start("domains:2");
    Scheduler<Priority> other = s;
    start("domains:2");
    assertThat(s.currentPriority()).isEmpty();
    assertThat(s.executor(threaded(7)).submit(s::currentPriority).get()).contains(threaded(7));
    assertThat(s.executor(direct(7)).submit(other::currentPriority).get()).isEmpty();
    assertThat(s.run(direct(8), s::currentPriority).join()).contains(direct(8));
    Callable<Optional<Priority>> moved =
        () -> {
          s.reschedule(threaded(9));
          return s.currentPriority();
        };
    assertThat(s.spawn(direct(8), moved).join()).contains(threaded(9));
    s.thread(direct(4), () -> trace.add("" + s.currentPriority())).join();
    ranked(direct(3), () -> trace.add(other.currentPriority() + " " + s.inComputation())).join();
    assertThat(trace).containsExactly("Optional[direct(4)]", "Optional.empty false");
  }

  @Test
  void onErrorOfAComputationMayUseSocketsThatNeedNotWait() throws Exception {
    AtomicReference<UdpSocket> socket = new AtomicReference<>();
    Steps send =
        () -> {
          for (int i = 0; i < 100; i++) {
            socket.get().send(ByteBuffer.allocate(1), socket.get().address());
          }
        };
    start(on("domains:1").onError((_, _) -> trace.add("" + catchThrowable(send::run))));
    try (UdpSocket own = Io.of(s).udp(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))) {
      socket.set(own);
      s.spawn(direct(1), () -> Integer.valueOf("no number"));
      awaitTrace(1);
    }
    assertThat(trace).containsExactly("null");
  }

  @Test
  void childrenBeginAtTheirParentsPriorityAndThenHaveTheirOwn() throws Exception {
    start("domains:2");
    Runnable notePriority = () -> trace.add("" + s.currentPriority().orElseThrow());
    Steps child =
        () -> {
          notePriority.run();
          s.reschedule(threaded(30));
          try (ExecutorService grandchildren = Executors.newVirtualThreadPerTaskExecutor()) {
            grandchildren.execute(notePriority);
          }
        };
    AtomicReference<Thread> startedOutside = new AtomicReference<>();
    ranked(
            direct(10),
            () -> {
              s.reschedule(direct(20));
              Thread.startVirtualThread(unchecked(child)).join();
              notePriority.run();
              Steps unranked =
                  () -> {
                    Thread.sleep(1);
                    trace.add("" + s.currentPriority());
                  };
              startedOutside.set(Thread.ofVirtual().unstarted(unchecked(unranked)));
            })
        .join();
    startedOutside.get().start();
    startedOutside.get().join();
    assertThat(trace).containsExactly("direct(20)", "threaded(30)", "direct(20)", "Optional.empty");
  }

  @Test
  void aThreadedOneHoldsASlotOnlyWhileItRuns() throws Exception {
    start(on("domains:1").maxBlocking(1));
    Latch latch = latch();
    Thread[] threads =
        Stream.generate(() -> waiting(threaded(5), latch::pass)).limit(10).toArray(Thread[]::new);
    until(() -> s.snapshot().slotsInUse() == 0);
    AtomicBoolean over = spin(threaded(5));
    latch.open();
    runOne(direct(60));
    assertThat(s.snapshot().slotsInUse()).isEqualTo(1);
    assertThat(threads).allMatch(Thread::isAlive);
    over.set(true);
    joinAll(threads);
  }

  @ParameterizedTest
  @ValueSource(strings = {"domains:2", "growing:1-3", "selective-domains:0-31,16-63"})
  void duppysWaitsAndSocketsWork(String pool) throws Exception {
    start(pool);
    Io io = Io.of(s);
    try (Listener listener =
        io.listen(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))) {
      ranked(
          direct(40),
          () -> {
            try (Connection accepted = listener.accept()) {
              accepted.write(ByteBuffer.wrap(new byte[] {7}));
            }
          });
      ranked(
              threaded(2),
              () -> {
                try (Connection client = io.connect(listener.address(), LONG)) {
                  trace.add("read " + client.read(ByteBuffer.allocate(4)));
                }
                trace.add(s.call(direct(50), () -> "called"));
                trace.add(s.run(direct(3), () -> s.call(direct(4), () -> "ran")).join());
                trace.add("" + s.suspend(direct(5), ofMillis(2), _ -> {}));
                trace.add("" + s.condition().await(ofMillis(2), () -> false));
                trace.add("" + s.unlocked(() -> s.await(Event.delay(ofMillis(2))).size()));
              })
          .join();
    }
    assertThat(trace).containsExactly("read 1", "called", "ran", "false", "false", "1");
  }

  @Test
  void anInterruptCancelsAParkAndStaysSet() throws Exception {
    start("domains:1");
    List<Steps> parks =
        List.of(
            () -> s.await(Event.delay(LONG)),
            () -> s.suspend(direct(1), _ -> {}),
            () -> s.condition().await(() -> false),
            () -> IVar.on(Runnable::run).join());
    for (Steps park : parks) {
      Thread thread =
          waiting(
              direct(1),
              () -> {
                assertThatThrownBy(park::run).isInstanceOf(Cancelled.class);
                assertThatThrownBy(() -> s.reschedule(direct(1))).isInstanceOf(Cancelled.class);
                trace.add("" + Thread.interrupted());
                s.reschedule(direct(1), ofMillis(1));
              });
      thread.interrupt();
      thread.join();
    }
    assertThat(trace).containsExactly("true", "true", "true", "true");
    assertThat(s.snapshot().waiting()).isZero();
  }

  @Test
  void aShieldBlockingAndACallThatHasBegunOutlastAnInterrupt() throws Exception {
    start("domains:1");
    Latch latch = latch();
    Thread thread =
        ranked(
            direct(1),
            () -> {
              assertThatThrownBy(() -> s.call(threaded(1), () -> latch.pass() && trace.add("call")))
                  .isInstanceOf(Cancelled.class);
              s.shielded(LONG, () -> s.await(Event.delay(ofMillis(2))));
              s.blocking(() -> s.await(Event.delay(ofMillis(2))));
              trace.add("interrupted " + Thread.currentThread().isInterrupted());
              // The end of this shield ends the thread, which is no failure.
              s.shielded(ofMillis(2), () -> s.await(Event.delay(LONG)));
            });
    latch.awaitArrival();
    thread.interrupt();
    latch.open();
    thread.join();
    assertThat(trace).containsExactly("call", "interrupted true");
  }

  @Test
  void aStopCancelsAParkInDuppyAndNotTheThread() throws Exception {
    start("domains:1");
    Steps steps =
        () -> {
          assertThatThrownBy(() -> s.await(Event.delay(LONG))).isInstanceOf(Cancelled.class);
          assertThatThrownBy(() -> s.await(Event.delay(LONG))).isInstanceOf(Cancelled.class);
          Thread.sleep(1);
          trace.add("went on");
        };
    Thread thread =
        ranked(
            direct(1),
            () -> {
              Thread child = Thread.startVirtualThread(unchecked(steps));
              steps.run();
              child.join();
            });
    awaitWaiting(2);
    s.stop();
    thread.join();
    assertThat(trace).containsExactly("went on", "went on");
  }

  @Test
  void aFailureGoesToTheThreadsHandlerOrElseToOnError() throws Exception {
    start(
        on("domains:1")
            .onError((priority, failure) -> trace.add(priority + " " + failure.getMessage())));
    Function<String, Runnable> failing =
        message ->
            () -> {
              throw new IllegalStateException(message);
            };
    ranked(
            direct(1),
            () -> {
              Thread.startVirtualThread(failing.apply("child")).join();
              Thread.ofVirtual()
                  .uncaughtExceptionHandler(
                      (_, failure) -> trace.add("own " + failure.getMessage()))
                  .start(failing.apply("handled"))
                  .join();
              s.reschedule(direct(2));
              failing.apply("parent").run();
            })
        .join();
    assertThat(trace).containsExactly("direct(1) child", "own handled", "direct(2) parent");
    assertThat(s.snapshot().failures()).isEqualTo(2);
  }

  @Test
  void withoutOnErrorTheDefaultHandlerOfTheJvmHearsOfFailures() throws Exception {
    start(Scheduler.standard().pool("domains:1"));
    Thread.UncaughtExceptionHandler before = Thread.getDefaultUncaughtExceptionHandler();
    Thread.setDefaultUncaughtExceptionHandler((_, failure) -> trace.add(failure.getMessage()));
    Function<String, Runnable> failing =
        message ->
            () -> {
              throw new IllegalStateException(message);
            };
    try (CapturedLog log = new CapturedLog()) {
      ranked(
              direct(1),
              () -> {
                Thread.startVirtualThread(failing.apply("child")).join();
                failing.apply("parent").run();
              })
          .join();
      s.submit(direct(1), failing.apply("task"));
      awaitTrace(3);
      assertThat(trace).containsExactly("child", "parent", "task");
      assertThat(log.records).hasSize(3);
    } finally {
      Thread.setDefaultUncaughtExceptionHandler(before);
    }
  }

  @Test
  void noLimitRefusesOneAndItMayStartBeforeTheScheduler() throws Exception {
    build(on("domains:1").maxPending(1));
    s.schedule(direct(0), LONG, () -> {});
    Thread[] threads =
        IntStream.of(3, 1, 2)
            .mapToObj(rank ->
                ranked(
                    direct(rank),
                    () -> {
                      trace.add("" + rank);
                      s.reschedule(direct(9), ofMillis(1));
                    }))
            .toArray(Thread[]::new);
    s.start();
    joinAll(threads);
    assertThat(trace).containsExactly("1", "2", "3");
  }

  @Test
  void theWrapperGoesOnceAroundTheBody() throws Exception {
    Wrapper<Priority> wrapper =
        new Wrapper<>() {
          @Override
          public <T> Callable<T> wrap(Priority priority, Callable<T> body) {
            return () -> {
              trace.add("around " + priority);
              return body.call();
            };
          }
        };
    start(on("domains:1").wrapper(wrapper));
    ranked(direct(1), () -> Thread.sleep(1)).join();
    assertThat(trace).containsExactly("around direct(1)");
  }

  @Test
  void thePoolsHooksGoAroundEachStretch() throws Exception {
    AtomicInteger inside = new AtomicInteger();
    Pool<Priority> hooked =
        new Pool<>() {
          @Override
          public String name() {
            return "hooked";
          }

          @Override
          public List<Predicate<? super Priority>> workers() {
            return List.of(_ -> true);
          }

          @Override
          public void enter(Priority priority, int rank) {
            inside.incrementAndGet();
          }

          @Override
          public void leave(Priority priority) {
            inside.decrementAndGet();
          }
        };
    start(on("domains:1").pool(hooked));
    Body<Boolean, InterruptedException> sleepAndLook =
        () -> {
          Thread.sleep(1);
          return trace.add("" + inside.get());
        };
    ranked(
            direct(1),
            () -> {
              sleepAndLook.run();
              s.unlocked(sleepAndLook);
              trace.add("" + inside.get());
              sleepAndLook.run();
            })
        .join();
    assertThat(trace).containsExactly("1", "0", "1", "1");
    until(() -> inside.get() == 0);
  }

  @Test
  void anEndedThreadIsNotKeptByItsSchedulerOrItsChild() throws Exception {
    start("domains:1");
    Latch latch = latch();
    WeakReference<Thread> parent =
        new WeakReference<>(ranked(direct(1), () -> Thread.startVirtualThread(latch::pass)));
    latch.awaitArrival();
    awaitCollection(parent);
    awaitWaiting(1);
  }

  @Test
  void theyShowWithTheirNamesAndRanks() {
    start(on("domains:1").stallAfter(ofMillis(20)));
    Latch latch = latch();
    waiting(direct(7), latch::pass).setName("checkout\n1");
    AtomicBoolean over = flag();
    Thread spinner =
        s.threadFactory(direct(9))
            .newThread(() -> {
              while (!over.get()) {
                Thread.onSpinWait();
              }
            });
    spinner.setName("report");
    spinner.start();
    until(() -> stalls.stream().anyMatch(stall -> stall.priority().equals(direct(9))));
    ranked(direct(11), () -> {});
    assertThat(stalls)
        .anySatisfy(stall -> {
          assertThat(stall.holders().getFirst().thread()).isEqualTo("report");
          assertThat(stall.stack().toString()).contains("theyShowWithTheirNamesAndRanks");
        });
    assertThat(s.snapshot().counts())
        .containsExactly(
            new Snapshot.Count(Execution.DIRECT, 7, 0, 1, 0),
            new Snapshot.Count(Execution.DIRECT, 9, 0, 0, 1),
            new Snapshot.Count(Execution.DIRECT, 11, 1, 0, 0));
    assertThat(s.dump())
        .contains("direct(9) on report for")
        .containsPattern(
            "direct.7. thread .checkout.1. waits for a .*CompletableFuture.*\n *at .*Latch.pass");
  }

  @Test
  void aFactoryIsRefusedWithItsReason() throws Exception {
    build(on("threads:2"));
    assertThatThrownBy(() -> s.threadFactory(direct(1)))
        .isInstanceOf(IllegalStateException.class)
        .hasMessageContaining("Pool threads runs one body at a time");
    build(on("selective-domains:0-9"));
    assertThatThrownBy(() -> s.threadFactory(direct(10)))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("No worker accepts");
  }
}
