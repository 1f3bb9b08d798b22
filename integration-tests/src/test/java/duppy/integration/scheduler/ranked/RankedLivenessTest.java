package duppy.integration.scheduler.ranked;

import static duppy.api.Priority.direct;
import static duppy.api.Priority.immediate;
import static duppy.api.Priority.threaded;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.Computation;
import duppy.api.Execution;
import duppy.api.Pool;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.ivar.IVar;
import duppy.integration.scheduler.fixtures.OwnJvm;
import duppy.integration.scheduler.fixtures.Pinned;
import duppy.integration.scheduler.fixtures.RankedFixture;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.concurrent.locks.StampedLock;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Programs that finish on plain virtual threads, and that ranks alone would hang. */
@ParameterizedClass
@ValueSource(ints = {1, 2})
class RankedLivenessTest extends RankedFixture {
  @Parameter int workers;

  /** The ways for one thread to keep another out. */
  enum Exclusion {
    LOCK,
    FAIR_LOCK,
    WRITE_LOCK,
    STAMPED_LOCK,
    MONITOR,
    SEMAPHORE;

    Guard create() {
      return switch (this) {
        case LOCK -> Guard.of(new ReentrantLock());
        case FAIR_LOCK -> Guard.of(new ReentrantLock(true));
        case WRITE_LOCK -> Guard.of(new ReentrantReadWriteLock().writeLock());
        case STAMPED_LOCK -> Guard.of(new StampedLock().asWriteLock());
        case MONITOR -> Guard.monitor(new Object());
        case SEMAPHORE -> Guard.of(new Semaphore(1, true));
      };
    }
  }

  interface Guard {
    void hold(Steps steps) throws Exception;

    static Guard of(Lock lock) {
      return steps -> {
        lock.lock();
        try {
          steps.run();
        } finally {
          lock.unlock();
        }
      };
    }

    static Guard of(Semaphore permits) {
      return steps -> {
        permits.acquire();
        steps.run();
        permits.release();
      };
    }

    static Guard monitor(Object monitor) {
      return steps -> {
        synchronized (monitor) {
          steps.run();
        }
      };
    }
  }

  @BeforeEach
  void startWorkers() {
    start(on("domains:" + workers).maxBlocking(workers));
  }

  /** Holds the guard on a platform thread, until the latch opens. */
  private Latch holdOutside(Guard guard) {
    Latch latch = latch();
    Thread.ofPlatform().daemon().start(unchecked(() -> guard.hold(latch::pass)));
    latch.awaitArrival();
    return latch;
  }

  @ParameterizedTest
  @EnumSource
  void tasksThatWaitBehindAThreadDoNotKeepItFromRunning(Exclusion exclusion) {
    for (Priority priority : List.of(direct(5), immediate(), threaded(5))) {
      trace.clear();
      Guard guard = exclusion.create();
      Latch latch = holdOutside(guard);
      waiting(priority, () -> guard.hold(() -> trace.add("thread")));
      for (int i = 0; i < workers; i++) {
        waitingTask(priority, () -> guard.hold(() -> trace.add("task")));
      }
      latch.open();
      awaitTrace(1 + workers);
      assertThat(trace).containsOnlyOnce("thread");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"mounted", "portable"})
  void computationsThatWaitForAThreadDoNotKeepItFromRunning(String engine) {
    System.setProperty("duppy.engine", engine);
    try {
      adopt(on("domains:" + workers).build());
    } finally {
      System.clearProperty("duppy.engine");
    }
    s.start();
    List<Computation<Boolean>> joiners =
        Stream.generate(
                () -> s.spawn(direct(0), () -> ranked(direct(9), () -> Thread.sleep(1)).join(LONG)))
            .limit(workers)
            .toList();
    assertThat(joiners).allMatch(Computation::join);
  }

  @ParameterizedTest
  @CsvSource({"20, 8, false", "20, 8, true", "4, 120, false"})
  void longJobsOnTheFloorLeaveRoomForTheRanksThatTheyPass(int jobs, int millis, boolean nested)
      throws Exception {
    AtomicLong flooded = flood(direct(20), flag());
    CountDownLatch done = new CountDownLatch(jobs);
    List<Long> floodedAtStarts = new CopyOnWriteArrayList<>();
    Runnable job =
        () -> {
          floodedAtStarts.add(flooded.get());
          compute(millis * 1_000_000L);
          done.countDown();
        };
    for (int i = 0; i < jobs; i++) {
      s.submit(direct(50), nested ? () -> s.run(direct(50), Executors.callable(job)) : job);
    }
    ranked(direct(10), done::await).join();

    // Jobs that ran back to back saw the same count.
    assertThat(floodedAtStarts.stream().distinct().count()).isGreaterThan(jobs / 2);
  }

  @Test
  void threadedJobsOnTheFloorSleepSideBySideWhileSlotsAreFree() throws Exception {
    s.stop();
    start(on("domains:" + workers));
    flood(direct(20), flag());
    int jobs = 10;
    CountDownLatch done = new CountDownLatch(jobs);
    AtomicLong running = new AtomicLong();
    AtomicLong most = new AtomicLong();
    Steps job =
        () -> {
          most.accumulateAndGet(running.incrementAndGet(), Math::max);
          Thread.sleep(50);
          running.decrementAndGet();
          done.countDown();
        };
    for (int i = 0; i < jobs; i++) {
      s.submit(threaded(50), unchecked(job));
    }
    ranked(direct(10), done::await).join();

    assertThat(most).hasValueGreaterThan(2);
  }

  @Test
  void aThreadBehindItsWaiterInOneBatchStillRuns() {
    Latch latch = latch();
    s.submit(
        immediate(),
        () -> {
          s.submit(immediate(), () -> trace.add("task " + latch.pass()));
          ranked(immediate(), latch::open);
        });
    awaitTrace(1);
    assertThat(trace).containsExactly("task true");
  }

  @Test
  void tasksThatSpinOrReadASocketForAThreadDoNotKeepItFromRunning() throws Exception {
    AtomicBoolean set = flag();
    CountDownLatch spinning = new CountDownLatch(workers);
    for (int i = 0; i < workers; i++) {
      s.submit(
          direct(0),
          () -> {
            spinning.countDown();
            while (!set.get()) {
              Thread.onSpinWait();
            }
          });
    }
    spinning.await();
    ranked(direct(9), () -> set.set(true)).join();

    Pipe pipe = Pipe.open();
    try (Pipe.SourceChannel source = pipe.source();
        Pipe.SinkChannel sink = pipe.sink()) {
      Steps read = () -> trace.add("read " + source.read(ByteBuffer.allocate(1)));
      for (int i = 0; i < workers; i++) {
        s.submit(direct(0), unchecked(read));
      }
      ranked(direct(9), () -> sink.write(ByteBuffer.allocate(workers)));
      awaitTrace(workers);
    }
    assertThat(trace).containsOnly("read 1");
  }

  @Test
  void threadedTasksThatJoinAThreadedThreadDoNotKeepItFromASlot() {
    for (int i = 0; i < workers; i++) {
      s.submit(
          threaded(0), unchecked(() -> trace.add("" + ranked(threaded(9), () -> {}).join(LONG))));
    }
    awaitTrace(workers);
    assertThat(trace).containsOnly("true");
  }

  @Test
  void pinnedThreadsThatWaitForTasksAndThreadsLetThemRun() throws Exception {
    CountDownLatch allPinned = new CountDownLatch(workers + 2);
    Steps steps =
        () -> {
          allPinned.countDown();
          allPinned.await();
          for (Priority priority : List.of(immediate(), direct(30), threaded(30))) {
            trace.add(s.executor(priority).submit(() -> "task").get());
            trace.add(s.spawn(priority, () -> "computation").join());
          }
        };
    joinAll(
        Stream.generate(() -> ranked(direct(5), () -> Pinned.run(steps)))
            .limit(workers + 2)
            .toArray(Thread[]::new));
    assertThat(trace).hasSize(6 * (workers + 2));
  }

  @Test
  void threadsThatSpinForATaskLetItRun() {
    List<AtomicBoolean> spins = Stream.generate(() -> spin(direct(0))).limit(workers).toList();
    runOne(direct(9));
    assertThat(spins).noneMatch(AtomicBoolean::get);
  }

  @Test
  void pinnedThreadsInEverySlotLetTheThreadedTasksThatTheyWaitForRun() throws Exception {
    CountDownLatch allPinned = new CountDownLatch(workers);
    Steps steps =
        () -> {
          allPinned.countDown();
          allPinned.await();
          trace.add(s.executor(threaded(30)).submit(() -> "task").get());
        };
    joinAll(
        Stream.generate(() -> ranked(threaded(5), () -> Pinned.run(steps)))
            .limit(workers)
            .toArray(Thread[]::new));
    assertThat(trace).hasSize(workers);
  }

  @Test
  void immediateThreadsYieldWhileTasksWaitForThem() throws Exception {
    Steps yieldOften = () -> IntStream.range(0, 150_000).forEach(_ -> Thread.yield());
    Steps join = () -> joinAll(ranked(immediate(), yieldOften), ranked(immediate(), yieldOften));
    for (int i = 0; i < workers; i++) {
      s.submit(
          direct(0),
          unchecked(() -> {
            join.run();
            trace.add("joined");
          }));
    }
    awaitTrace(workers);
    assertThat(trace).containsOnly("joined");
  }

  @Test
  void aHookThatWaitsBehindAThreadDoesNotKeepItFromRunning() {
    Guard guard = Exclusion.LOCK.create();
    Pool<Priority> hooked =
        new Pool<>() {
          @Override
          public String name() {
            return "hooked";
          }

          @Override
          public List<Predicate<? super Priority>> workers() {
            return Collections.nCopies(workers, _ -> true);
          }

          @Override
          public void enter(Priority priority, int rank) {
            if (rank == 9) {
              unchecked(() -> guard.hold(() -> {})).run();
            }
          }
        };
    start(on("domains:1").pool(hooked));
    Latch latch = holdOutside(guard);
    waiting(direct(5), () -> guard.hold(() -> {}));
    for (int i = 0; i < workers; i++) {
      s.submit(direct(9), note("task"));
    }
    until(() -> s.snapshot().ready() == 0);
    latch.open();
    awaitTrace(workers);
    assertThat(trace).containsOnly("task");
  }

  @Test
  void noMoreTasksRunAtOnceThanThereAreWorkersWhileThoseAreHandedOn() throws Exception {
    AtomicInteger running = new AtomicInteger();
    AtomicInteger most = new AtomicInteger();
    Runnable task =
        () -> {
          most.accumulateAndGet(running.incrementAndGet(), Math::max);
          LockSupport.parkNanos(300_000);
          running.decrementAndGet();
        };
    ExecutorService tasks = s.executor(direct(9));
    for (int round = 0; round < 20; round++) {
      List<Future<?>> futures = new CopyOnWriteArrayList<>();
      Steps steps =
          () -> {
            for (int i = 0; i < 10; i++) {
              futures.add(tasks.submit(task));
            }
            futures.get(3).get();
          };
      ranked(direct(5), () -> Pinned.run(steps)).join();
      futures.getLast().get();
    }
    assertThat(most).hasValueBetween(1, workers);
  }

  @Test
  void threadsThatYieldUntilLessUrgentWorkHasRunLetItRun() throws Exception {
    flood(direct(20), flag());
    for (Priority urgent : List.of(direct(0), immediate(), threaded(0))) {
      AtomicBoolean byThread = flag();
      AtomicBoolean byTask = flag();
      Steps yieldUntilSet =
          () -> {
            while (!byThread.get()) {
              Thread.yield();
            }
            while (!byTask.get()) {
              Thread.sleep(0);
            }
            AtomicBoolean later = new AtomicBoolean();
            s.submit(direct(60), () -> later.set(true));
            while (!later.get()) {
              LockSupport.parkNanos(1);
            }
          };
      Thread[] yielders =
          Stream.generate(() -> ranked(urgent, yieldUntilSet)).limit(4).toArray(Thread[]::new);
      ranked(
          new Priority(
              urgent.execution() == Execution.THREADED ? Execution.THREADED : Execution.DIRECT, 50),
          () -> byThread.set(true));
      s.submit(direct(60), () -> byTask.set(true));
      joinAll(yielders);
      assertThat(byTask).isTrue();
    }
  }

  @ParameterizedTest
  @EnumSource
  void aStarvedHolderRunsForAnUrgentWaiter(Exclusion exclusion) throws Exception {
    Guard guard = exclusion.create();
    Latch latch = latch();
    Thread holder =
        waiting(
            direct(60),
            () ->
                guard.hold(() -> {
                  latch.pass();
                  Thread.sleep(1);
                  trace.add("holder");
                }));
    latch.awaitArrival();
    awaitBlocked(holder);
    flood(direct(20), flag());
    latch.open();
    ranked(direct(0), () -> guard.hold(() -> trace.add("urgent"))).join();
    assertThat(trace).containsExactly("holder", "urgent");
  }

  @ParameterizedTest
  @EnumSource
  void starvedThreadsThatAreNextInLineRunForAnUrgentWaiter(Exclusion exclusion) throws Exception {
    Guard guard = exclusion.create();
    Latch latch = holdOutside(guard);
    for (int i = 0; i < 50; i++) {
      waiting(direct(60), () -> guard.hold(() -> {}));
    }
    Thread urgent = waiting(direct(0), () -> guard.hold(() -> trace.add("urgent")));
    flood(direct(20), flag());
    latch.open();
    urgent.join();
    assertThat(trace).containsExactly("urgent");
  }

  @ParameterizedTest
  @EnumSource(names = {"LOCK", "FAIR_LOCK", "MONITOR"})
  void theNextInLineForALockDoesNotWaitOutTheBacklogOfItsOwnRank(Exclusion exclusion)
      throws Exception {
    Guard guard = exclusion.create();
    Latch latch = holdOutside(guard);
    AtomicInteger backlog = new AtomicInteger(10_000);
    CompletableFuture<Integer> backlogAtFirstEntry = new CompletableFuture<>();
    Steps enter = () -> guard.hold(() -> backlogAtFirstEntry.complete(backlog.get()));
    Thread[] line = {waiting(direct(8), enter), waiting(direct(8), enter)};
    for (int i = backlog.get(); i > 0; i--) {
      s.submit(
          direct(8),
          () -> {
            long endNanos = System.nanoTime() + 1_000_000;
            while (!backlogAtFirstEntry.isDone() && System.nanoTime() < endNanos) {
              Thread.onSpinWait();
            }
            backlog.decrementAndGet();
          });
    }
    flood(direct(40), flag());
    latch.open();
    joinAll(line);
    assertThat(backlogAtFirstEntry.get()).isGreaterThan(workers);
  }

  @Test
  void aHolderThatIsStarvedOfSlotsRunsForAnUrgentThreadOrTask() throws Exception {
    flood(threaded(20), flag());
    for (boolean isTask : List.of(false, true)) {
      trace.clear();
      Guard guard = Exclusion.LOCK.create();
      CountDownLatch held = new CountDownLatch(1);
      ranked(
          direct(10),
          () ->
              guard.hold(() -> {
                held.countDown();
                s.reschedule(threaded(60));
                trace.add("holder");
              }));
      held.await();
      Steps urgent = () -> guard.hold(() -> trace.add("urgent"));
      if (isTask) {
        s.submit(threaded(0), unchecked(urgent));
      } else {
        ranked(threaded(0), urgent);
      }
      awaitTrace(2);
      assertThat(trace).containsExactly("holder", "urgent");
    }
  }

  @Test
  void aWaiterAmongThousandsOfIdleThreadsOfItsRankIsFound() throws Exception {
    for (int i = 0; i < 5_000; i++) {
      ranked(direct(0), () -> Thread.sleep(ofSeconds(20)));
    }
    aStarvedHolderRunsForAnUrgentWaiter(Exclusion.MONITOR);
  }

  @Test
  void starvedWorkRunsForAnUrgentThreadThatNeedsItsResult() throws Exception {
    flood(direct(20), flag());
    ranked(
            direct(0),
            () -> {
              ranked(direct(60), () -> trace.add("thread")).join();
              trace.add(s.executor(direct(61)).submit(() -> "task").get());
              trace.add(
                  CompletableFuture.supplyAsync(() -> "stage", s.executor(direct(62))).join());
              IVar<String> cell = IVar.on(Runnable::run);
              ranked(direct(63), () -> cell.fill("cell"));
              trace.add(cell.join());
            })
        .join();
    assertThat(trace).containsExactly("thread", "task", "stage", "cell");
  }

  @Test
  void aLatchOrAQueueThatWakesItsWaitersInLineReachesTheUrgentOne() throws Exception {
    CountDownLatch latch = new CountDownLatch(1);
    BlockingQueue<String> queue = new LinkedBlockingQueue<>();
    for (int i = 0; i < 50; i++) {
      waiting(direct(60), latch::await);
    }
    waiting(direct(60), queue::take);
    Thread afterLatch = waiting(direct(0), latch::await);
    Thread afterQueue = waiting(direct(0), () -> trace.add(queue.take()));
    flood(direct(20), flag());
    queue.addAll(List.of("item", "item"));
    afterQueue.join();
    latch.countDown();
    afterLatch.join();
    assertThat(trace).containsExactly("item");
  }

  @Test
  void aSignalledWaiterGetsTheLockFromAStarvedHolder() throws Exception {
    Lock lock = new ReentrantLock();
    java.util.concurrent.locks.Condition signalled = lock.newCondition();
    AtomicBoolean set = flag();
    Steps await =
        () -> {
          while (!set.get()) {
            signalled.await();
          }
          trace.add("urgent");
        };
    Thread urgent = waiting(direct(0), () -> Guard.of(lock).hold(await));
    flood(direct(20), flag());
    Steps signal =
        () -> {
          set.set(true);
          signalled.signal();
          s.reschedule(direct(60));
        };
    ranked(direct(10), () -> Guard.of(lock).hold(signal));
    urgent.join();
    assertThat(trace).containsExactly("urgent");
  }

  @Test
  void besideIdleConsumersStarvedWorkGetsOnlyTheFloor() throws Exception {
    BlockingQueue<String> queue = new LinkedBlockingQueue<>();
    BlockingQueue<String> handOver = new SynchronousQueue<>();
    Latch latch = latch();
    AtomicLong starvedSteps = new AtomicLong();
    AtomicBoolean over = flag();
    Steps steps =
        () -> {
          latch.pass();
          while (!over.get()) {
            starvedSteps.incrementAndGet();
            s.reschedule(direct(60));
          }
        };
    Thread starved = waiting(direct(60), steps);
    Thread first = waiting(direct(0), queue::take);
    Thread second = waiting(direct(0), handOver::take);
    waiting(direct(0), () -> Thread.sleep(ofSeconds(20)));
    AtomicLong tasks = flood(direct(20), over);
    long beganNanos = System.nanoTime();
    latch.open();
    until(() -> tasks.get() > 25_000L * workers && starvedSteps.get() > 0);
    // Each step has had to wait for 100 ms.
    assertThat(starvedSteps.get())
        .isLessThanOrEqualTo(1 + (System.nanoTime() - beganNanos) / 100_000_000);
    over.set(true);
    queue.put("end");
    handOver.put("end");
    joinAll(starved, first, second);
  }

  @Test
  void theJdksSocketsOutliveTheSchedulerThatFirstUsedThem() throws Exception {
    assertThat(OwnJvm.run(FirstSocketWait.class, "domains:" + workers).output())
        .contains("ranked 1, then plain 2, and the pollers are the JDK's");
  }

  static final class FirstSocketWait {
    public static void main(String[] args) throws Exception {
      System.setProperty("duppy.engine", "portable");
      Scheduler<Priority> s = Scheduler.standard().pool(args[0]).build();
      s.start();
      try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
          Socket client = new Socket(server.getInetAddress(), server.getLocalPort());
          Socket accepted = server.accept()) {
        int first = readOn(s.threadFactory(direct(0)), client, accepted, 1);
        String owner = s.dump().contains("Poller") ? "Duppy's" : "the JDK's";
        s.stop();
        int second = readOn(Thread.ofVirtual().factory(), client, accepted, 2);
        System.out.printf("ranked %d, then plain %d, and the pollers are %s", first, second, owner);
      }
    }

    private static int readOn(ThreadFactory threads, Socket reader, Socket writer, int value)
        throws Exception {
      FutureTask<Integer> read = new FutureTask<>(() -> reader.getInputStream().read());
      Thread thread = threads.newThread(read);
      thread.start();
      awaitBlocked(thread);
      writer.getOutputStream().write(value);
      return read.get();
    }
  }

  @Test
  void threadsThatAreBlockedOrReadyAtAStopFinishOnTheJdksScheduler() throws Exception {
    Latch latch = latch();
    Guard monitor = Exclusion.MONITOR.create();
    Latch monitorGate = holdOutside(monitor);
    Steps goOn =
        () -> {
          Thread.sleep(1);
          s.reschedule(direct(3));
          Thread.startVirtualThread(Thread::yield).join();
          trace.add("went on at " + s.currentPriority());
        };
    List<Thread> threads = new ArrayList<>();
    threads.add(waiting(direct(1), () -> monitor.hold(goOn)));
    threads.add(
        waiting(
            threaded(1),
            () -> {
              latch.pass();
              goOn.run();
            }));
    List<AtomicBoolean> spins = Stream.generate(() -> spin(direct(0))).limit(workers).toList();
    threads.add(ranked(direct(2), goOn));
    threads.add(ranked(immediate(), goOn));
    // With no deadline. That would interrupt a thread whose carrier is still ending its stretch.
    s.stop();
    spins.forEach(over -> over.set(true));
    threads.add(ranked(direct(2), goOn));
    latch.open();
    monitorGate.open();
    joinAll(threads.toArray(Thread[]::new));
    assertThat(trace).hasSize(5).containsOnly("went on at Optional.empty");
  }

  @Test
  void aSleepOrATimedWaitThatSpansAStopEndsOnTime() throws Exception {
    Object monitor = new Object();
    long endNanos = System.nanoTime() + 300_000_000;
    Steps timedWait =
        () -> {
          synchronized (monitor) {
            while (System.nanoTime() < endNanos) {
              monitor.wait(300);
            }
          }
        };
    Thread sleeper = waiting(direct(1), () -> Thread.sleep(300));
    Thread waiter = waiting(direct(1), timedWait);
    s.stop();
    sleeper.join();
    assertThat(System.nanoTime()).isGreaterThanOrEqualTo(endNanos);
    waiter.join();
  }

  @Test
  void aStopLetsGoOfAThreadInTheBatchOfATaskThatWaitsForIt() throws Exception {
    Latch latch = latch();
    s.submit(
        immediate(),
        () -> {
          s.submit(
              immediate(),
              () -> {
                s.stop();
                trace.add("task " + latch.pass());
              });
          ranked(immediate(), latch::open);
        });
    assertThat(s.awaitTermination(LONG)).isTrue();
    assertThat(trace).containsExactly("task true");
  }
}
