package duppy.integration.scheduler.failures;

import static duppy.api.Priority.direct;
import static duppy.api.Priority.immediate;
import static duppy.api.Priority.threaded;
import static duppy.api.internal.support.Nanos.MILLI;
import static duppy.api.internal.support.Nanos.SECOND;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import duppy.api.Async;
import duppy.api.Computation;
import duppy.api.Event;
import duppy.api.Handle;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.internal.support.FullHeap;
import duppy.api.internal.support.Nanos;
import duppy.api.internal.timer.Timer;
import duppy.api.internal.timer.Timers;
import duppy.api.ivar.IVar;
import duppy.api.sync.Gate;
import duppy.api.sync.Mutex;
import duppy.api.sync.Permits;
import duppy.api.sync.Scope;
import duppy.integration.scheduler.fixtures.Fixture;
import duppy.integration.scheduler.fixtures.OwnJvm;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each program fills the heap of its own JVM for a while, and then lets go. */
class FullHeapIT {
  private static final long HOUR = 3_600 * SECOND;

  @Test
  void queuedTasksRunAndTheSchedulerGoesOn() throws Exception {
    assertThat(outputOf(QueuedTasks.class, "")).contains("ran 3000 of 3000, and went on");
  }

  @Test
  void aThreadedTaskWaitsForMemory() throws Exception {
    assertThat(outputOf(ThreadedTask.class, "")).contains("ran, and went on");
  }

  @Test
  void timersFireIfThereIsRoomToSortThem() throws Exception {
    assertThat(outputOf(DueTimers.class, "0")).contains("fired 2 while full, and 2 in all");
  }

  @Test
  void aDistantTimerThatWaitsForMemoryHoldsUpNoOther() throws Exception {
    assertThat(outputOf(DueTimers.class, "100")).contains("fired 1 while full, and 2 in all");
  }

  @Test
  void manyDistantTimersShareOneTryForMemory() throws Exception {
    assertThat(outputOf(ManyBuckets.class, "")).contains("few collections, and fired 20");
  }

  @ParameterizedTest
  @ValueSource(strings = {"mounted", "portable"})
  void aBusySchedulerOutlivesAFullHeap(String engine) throws Exception {
    assertThat(OwnJvm.run(Busy.class, engine, "-Xmx24m").output())
        .endsWith("the clock ticks, every computation ended, and new work runs");
  }

  @ParameterizedTest
  @ValueSource(strings = {"woken", "delayed"})
  void anAsyncTaskKeepsItsNextRun(String reason) throws Exception {
    assertThat(outputOf(NextRun.class, reason)).contains("ended");
  }

  @ParameterizedTest
  @CsvSource({"failure, IllegalStateException", "cancel, CancellationException"})
  void aScopeEndsWithAllOfItsForks(String reason, String thrown) throws Exception {
    assertThat(outputOf(EndingScope.class, reason)).contains(thrown + ", and 40 forks unwound");
  }

  @ParameterizedTest
  @ValueSource(strings = {"scope", "shield", "timeout"})
  void aBodyThatFillsTheHeapUnwindsToTheCodeThatCanEmptyIt(String region) throws Exception {
    assertThat(outputOf(GreedyBody.class, region)).contains("ended");
  }

  @Test
  void aCancelReachesTheForkThatHoldsTheMemory() throws Exception {
    assertThat(outputOf(GreedyFork.class, "")).contains("ended");
  }

  @Test
  void aVirtualThreadThatWaitsForMemoryGoesOnAsMemoryComesBack() throws Exception {
    assertThat(outputOf(SlowRelief.class, "")).contains("ended");
  }

  @ParameterizedTest
  @ValueSource(strings = {"1", "3"})
  void aCellThatIsFilledOnAFullHeapLosesNoCallback(String callbacks) throws Exception {
    assertThat(outputOf(FilledCell.class, callbacks)).contains("lost 0");
  }

  @Test
  void aCloseOnAFullHeapEndsWhenMemoryComesBack() throws Exception {
    assertThat(outputOf(Closing.class, "")).contains("unwound true, terminated true");
  }

  @Test
  void theFirstReleaseImmediateWakeUpAndCloseOfATicketNeedNoMemory() throws Exception {
    assertThat(outputOf(FirstOfTheirKind.class, "")).contains("3 free, woke, and 0 inside");
  }

  @ParameterizedTest
  @ValueSource(strings = {"stall", "tick", "deadlock"})
  void aFirstReportOnAFullHeapEndsNeitherTheSchedulerNorStackTraces(String first) throws Exception {
    assertThat(outputOf(FirstReport.class, first)).contains("went on, with stack traces");
  }

  private static String outputOf(Class<?> program, String argument) throws Exception {
    return OwnJvm.run(program, argument, "-Xmx16m", "-XX:+UseSerialGC").output();
  }

  static final class QueuedTasks {
    private static final int TASKS = 3_000;

    /** Kept, or each task that has run would make room. */
    private static final List<Handle> HANDLES = new ArrayList<>();

    public static void main(String[] args) throws Exception {
      AtomicInteger ran = new AtomicInteger();
      CountDownLatch freed = new CountDownLatch(1);
      Scheduler<Priority> s = Scheduler.standard().pool("domains:1").build();
      // The first few link the calls that the rest make, which takes memory too.
      Runnable count = ran::incrementAndGet;
      for (int i = 0; i < TASKS; i++) {
        if (i == 10) {
          s.submit(Priority.immediate(), QueuedTasks::keepFull);
        }
        HANDLES.add(s.submit(Priority.immediate(), count));
      }
      s.submit(
          Priority.immediate(),
          () -> {
            Ballast.drop();
            freed.countDown();
          });
      s.start();
      freed.await(20, TimeUnit.SECONDS);
      Ballast.drop();
      String then = s.spawn(Priority.immediate(), () -> "went on").join();
      System.out.printf("ran %s of %d, and %s%n", ran, TASKS, then);
      s.stop();
    }

    /** The heap stays full over many of the event thread's rounds. */
    private static void keepFull() {
      spin(100 * MILLI);
      Ballast.fill();
      spin(500 * MILLI);
    }

    private static void spin(long nanos) {
      long began = System.nanoTime();
      while (System.nanoTime() - began < nanos) {
        Thread.onSpinWait();
      }
    }
  }

  static final class ThreadedTask {
    /** Kept, or each task that has run would make room. */
    private static final List<Handle> HANDLES = new ArrayList<>();

    public static void main(String[] args) throws Exception {
      CountDownLatch ran = new CountDownLatch(1);
      Scheduler<Priority> s = Scheduler.standard().pool("domains:1").log(_ -> {}).build();
      HANDLES.add(s.submit(Priority.direct(0), () -> {}));
      HANDLES.add(s.submit(Priority.direct(1), QueuedTasks::keepFull));
      HANDLES.add(s.submit(Priority.threaded(2), ran::countDown));
      HANDLES.add(s.submit(Priority.direct(3), Ballast::drop));
      s.start();
      String first = ran.await(20, TimeUnit.SECONDS) ? "ran" : "lost";
      Ballast.drop();
      String then = s.spawn(Priority.immediate(), () -> "went on").join();
      System.out.printf("%s, and %s%n", first, then);
      s.stop();
    }
  }

  static final class FilledCell {
    public static void main(String[] args) {
      int callbacks = Integer.parseInt(args[0]);
      AtomicInteger owed = new AtomicInteger(2 * callbacks);
      List<IVar<String>> cells = List.of(IVar.on(Runnable::run), IVar.on(Runnable::run));
      for (IVar<String> cell : cells) {
        for (int i = 0; i < callbacks; i++) {
          cell.addCallback(_ -> owed.decrementAndGet());
        }
      }
      // The first links the calls.
      IVar<String> second = cells.getLast();
      for (int i = 0; i < 2; i++) {
        (i == 0 ? cells.getFirst() : second).fill("full");
        Ballast.drop();
        if (i == 0) {
          Ballast.fill();
        }
      }
      System.out.println("lost " + owed);
    }
  }

  static final class Closing {
    public static void main(String[] args) throws Exception {
      CountDownLatch unwound = new CountDownLatch(1);
      Scheduler<Priority> s = Scheduler.standard().pool("domains:2").onError((_, _) -> {}).build();
      s.start();
      s.run(
          direct(0),
          () -> {
            try {
              return s.await(Event.delay(Duration.ofDays(1)));
            } finally {
              unwound.countDown();
            }
          });
      Ballast.dropSoonAfterFill();
      Ballast.fill();
      try {
        s.close();
      } catch (OutOfMemoryError full) {
        // The error may fail the call that met it.
        Ballast.drop();
        s.close();
      }
      Ballast.drop();
      System.out.println(
          "unwound "
              + unwound.await(20, TimeUnit.SECONDS)
              + ", terminated "
              + s.awaitTermination(Duration.ofSeconds(20)));
    }
  }

  static final class FirstOfTheirKind {
    public static void main(String[] args) throws Exception {
      Scheduler<Priority> s = Scheduler.standard().pool("domains:1").onError((_, _) -> {}).build();
      s.start();
      Gate.Ticket ticket = Gate.of(s, direct(40)).enter("a");
      AtomicReference<Runnable> resumer = new AtomicReference<>();
      Computation<?> parked = s.launch(direct(0), () -> s.suspend(immediate(), resumer::set));
      Fixture.until(() -> s.snapshot().waiting() == 1);
      Runnable resume = resumer.get();
      Permits permits = Permits.of(s, 1);
      permits.release();
      CountDownLatch full = new CountDownLatch(1);
      // A new thread has no room for thread-locals yet.
      Thread releaser =
          Thread.ofPlatform()
              .start(() -> {
                while (full.getCount() > 0) {
                  Thread.onSpinWait();
                }
                permits.release();
              });
      releaser.join(1);
      // These link the calls from here.
      Ballast.drop();
      ((Runnable) () -> {}).run();
      ticket.detach();
      Ballast.fill();
      full.countDown();
      releaser.join();
      resume.run();
      ticket.close();
      Ballast.drop();
      Fixture.until(parked.result()::isDone);
      int free = 0;
      while (permits.tryAcquire()) {
        free++;
      }
      System.out.println(
          free + " free, woke, and " + s.snapshot().gates().getFirst().inside() + " inside");
      s.stop();
    }
  }

  static final class NextRun {
    private static volatile Async task;

    public static void main(String[] args) throws Exception {
      boolean woken = args[0].equals("woken");
      Optional<Duration> again = woken ? Optional.empty() : Optional.of(ofMillis(1));
      CountDownLatch runs = new CountDownLatch(4);
      Scheduler<Priority> s = Scheduler.standard().pool("domains:1").build();
      s.start();
      Ballast.dropSoonAfterFill();
      task =
          s.async(
              direct(0),
              () -> {
                runs.countDown();
                if (woken) {
                  task.wakeUp();
                }
                // The first runs link the calls.
                if (runs.getCount() == 1) {
                  Ballast.fill();
                }
                return again;
              });
      task.wakeUp();
      // The last run may come while the heap is still too full for a stop.
      Ballast.report(runs);
    }
  }

  static final class EndingScope {
    private static final int FORKS = 40;

    public static void main(String[] args) throws Exception {
      Scheduler<Priority> s = Scheduler.standard().pool("domains:1").onError((_, _) -> {}).build();
      s.start();
      boolean fails = args[0].equals("failure");
      // The first round links the calls.
      end(s, fails, () -> {});
      Ballast.dropSoonAfterFill();
      System.out.println(end(s, fails, Ballast::fill));
      s.stop();
    }

    private static String end(Scheduler<Priority> s, boolean fails, Runnable first)
        throws Exception {
      AtomicInteger unwound = new AtomicInteger();
      AtomicReference<Computation<?>> owner = new AtomicReference<>();
      CountDownLatch known = new CountDownLatch(1);
      Exception failure = new IllegalStateException();
      Runnable sleeper =
          () -> {
            try {
              s.reschedule(direct(1), Duration.ofHours(1));
            } finally {
              unwound.incrementAndGet();
            }
          };
      Callable<Boolean> last =
          () -> {
            known.await();
            first.run();
            if (fails) {
              throw failure;
            }
            return owner.get().cancel();
          };
      Scope.Owner<Priority, Object> body =
          scope -> {
            for (int i = 0; i < FORKS; i++) {
              scope.fork(direct(1), Executors.callable(sleeper));
            }
            return scope.fork(direct(2), last);
          };
      owner.set(s.spawn(direct(0), () -> Scope.run(s, body)));
      known.countDown();
      for (int i = 0; !owner.get().result().isDone(); i++) {
        if (i == 20_000) {
          return "hung";
        }
        LockSupport.parkNanos(MILLI);
      }
      Throwable thrown = catchThrowable(owner.get()::join);
      return (fails ? thrown.getCause() : thrown).getClass()
          + ", and "
          + unwound
          + " forks unwound";
    }
  }

  static final class GreedyBody {
    private static final CountDownLatch UNWOUND = new CountDownLatch(1);
    private static final Error FULL = new OutOfMemoryError();

    public static void main(String[] args) throws Exception {
      Scheduler<Priority> s = Scheduler.standard().pool("domains:1").onError((_, _) -> {}).build();
      s.start();
      Ballast.drop();
      s.spawn(direct(0), () -> fillInside(args[0], s));
      Ballast.report(UNWOUND);
    }

    private static Object fillInside(String region, Scheduler<Priority> s) throws Exception {
      try {
        return switch (region) {
          case "scope" -> Scope.run(s, _ -> fill());
          case "shield" -> s.shielded(Duration.ofHours(1), GreedyBody::fill);
          default -> Scope.withTimeout(s, Duration.ZERO, GreedyBody::fill);
        };
      } finally {
        Ballast.drop();
        UNWOUND.countDown();
      }
    }

    private static Object fill() {
      Ballast.fill();
      throw FULL;
    }
  }

  static final class GreedyFork {
    public static void main(String[] args) throws Exception {
      Scheduler<Priority> s = Scheduler.standard().pool("domains:1").onError((_, _) -> {}).build();
      s.start();
      // The first round links the calls.
      cancel(s, () -> {}).await();
      Ballast.report(cancel(s, Ballast::fill));
    }

    private static CountDownLatch cancel(Scheduler<Priority> s, Runnable first) {
      CountDownLatch unwound = new CountDownLatch(1);
      Runnable holder =
          () -> {
            try {
              s.reschedule(direct(1), Duration.ofHours(1));
            } finally {
              Ballast.drop();
              unwound.countDown();
            }
          };
      Computation<?> owner =
          s.spawn(
              direct(0),
              () -> Scope.run(s, scope -> scope.fork(direct(1), Executors.callable(holder))));
      s.submit(
          direct(2),
          () -> {
            first.run();
            owner.cancel();
          });
      return unwound;
    }
  }

  /** At some point there is room for the thread's stack, but not for a timer to wake it. */
  static final class SlowRelief {
    public static void main(String[] args) throws Exception {
      CountDownLatch ended = new CountDownLatch(1);
      Thread.startVirtualThread(() -> {
        // The first round links the calls.
        FullHeap.pause();
        Object[][] crumbs = new Object[100][8];
        Ballast.fill();
        for (int i = 0; i < crumbs.length; i++) {
          crumbs[i] = null;
          FullHeap.pause();
        }
        Ballast.drop();
        ended.countDown();
      });
      Ballast.report(ended);
    }
  }

  /** At some point there is room to load a class or a lambda, but not to make it ready. */
  static final class FirstReport {
    public static void main(String[] args) throws Exception {
      Scheduler<Priority> s = Scheduler.standard().pool("domains:1").onError((_, _) -> {}).build();
      s.start();
      CountDownLatch relieved = new CountDownLatch(1);
      switch (args[0]) {
        case "tick" -> s.every(direct(0), ofMillis(100), _ -> {});
        case "deadlock" -> {
          Mutex one = Mutex.of(s);
          Mutex other = Mutex.of(s);
          s.launch(direct(0), () -> takeBoth(s, one, other));
          s.launch(direct(0), () -> takeBoth(s, other, one));
        }
        default -> {}
      }
      s.launch(
          direct(1),
          () -> {
            Ballast.fillAndRelieveSlowly();
            relieved.countDown();
          });
      relieved.await();
      String then = s.spawn(immediate(), () -> "went on").join();
      boolean hasTrace = new Throwable().getStackTrace().length > 0;
      System.out.println(then + (hasTrace ? ", with stack traces" : ""));
      s.stop();
    }

    private static void takeBoth(Scheduler<Priority> s, Mutex first, Mutex second) {
      first.acquire();
      s.reschedule(direct(0));
      second.acquire();
    }
  }

  /** Clocks, sleepers, calls and socket reads, with the default collector and handlers. */
  static final class Busy {
    private static volatile boolean over;

    public static void main(String[] args) throws Exception {
      System.setProperty("duppy.engine", args[0]);
      Scheduler<Priority> s = Scheduler.standard().build();
      s.start();
      Pipe pipe = Pipe.open();
      pipe.source().configureBlocking(false);
      pipe.sink().write(ByteBuffer.allocate(1));
      Semaphore ticks = new Semaphore(0);
      s.every(direct(0), ofMillis(5), _ -> ticks.release());
      List<Runnable> waits =
          List.of(
              () -> s.reschedule(direct(1), ofMillis(3)),
              () -> s.reschedule(immediate(), ofMillis(300)),
              () -> s.call(threaded(2), () -> true),
              () -> s.await(Event.read(pipe.source()), Event.delay(ofMillis(500))));
      List<Computation<?>> loops = new ArrayList<>();
      for (int i = 0; i < 20; i++) {
        loops.add(s.spawn(direct(1), Executors.callable(repeating(waits.get(i % waits.size())))));
      }
      ticks.acquire(20);
      Ballast.keepFull(1_500 * MILLI);
      Ballast.drop();
      over = true;
      ticks.drainPermits();
      ticks.acquire(3);
      Fixture.until(() -> loops.stream().allMatch(loop -> loop.result().isDone()));
      waits.forEach(wait -> s.spawn(direct(1), Executors.callable(wait)).join());
      s.stop();
      System.out.print("the clock ticks, every computation ended, and new work runs");
    }

    private static Runnable repeating(Runnable wait) {
      return () -> {
        while (!over) {
          wait.run();
        }
      };
    }
  }

  static final class DueTimers {
    public static void main(String[] args) {
      Timers timers = timersHolding(Integer.parseInt(args[0]));
      timers.add(new Counted(), 3 * SECOND, SECOND, 0);
      timers.add(new Counted(), 4 * SECOND, 4 * SECOND - MILLI, 0);
      Ballast.fill();
      timers.expire(4 * SECOND);
      int whileFull = Counted.fired;
      Ballast.drop();
      timers.expire(HOUR);
      System.out.printf("fired %d while full, and %d in all%n", whileFull, Counted.fired);
    }
  }

  static final class ManyBuckets {
    public static void main(String[] args) {
      Timers timers = timersHolding(100);
      for (int i = 0; i < 20; i++) {
        timers.add(new Counted(), 2 * SECOND + i * SECOND, SECOND, 0);
      }
      GarbageCollectorMXBean old = ManagementFactory.getGarbageCollectorMXBeans().getLast();
      // The first call links it.
      old.getCollectionCount();
      Ballast.fill();
      long before = old.getCollectionCount();
      timers.expire(30 * SECOND);
      long collections = old.getCollectionCount() - before;
      Ballast.drop();
      timers.expire(HOUR);
      String cost = collections > 0 && collections < 5 ? "few" : "" + collections;
      System.out.printf("%s collections, and fired %d%n", cost, Counted.fired);
    }
  }

  /** A hundred that are never due leave the heap of timers too little room to take in a bucket. */
  private static Timers timersHolding(int sorted) {
    Timers timers = new Timers(1, () -> 0, _ -> {});
    // Linking takes memory too, so this makes the calls of a scheduler's first timer.
    timers.add(new Counted(), Nanos.after(0, SECOND), 0, 0);
    timers.expire(SECOND);
    Counted.fired = 0;
    for (int i = 0; i < sorted; i++) {
      timers.add(new Counted(), 2 * HOUR, 2 * HOUR - MILLI, 0);
    }
    return timers;
  }

  private static final class Counted extends Timer {
    static int fired;

    @Override
    public void fire(long deadlineNanos) {
      fired++;
    }
  }

  private static final class Ballast {
    private static volatile Object[] held;
    private static volatile boolean filled;

    static void fill() {
      for (int size = 1 << 16; size > 0; ) {
        try {
          Object[] link = new Object[size];
          link[0] = held;
          held = link;
        } catch (OutOfMemoryError full) {
          size /= 2;
        }
      }
      filled = true;
    }

    /** Gives back 128 bytes at a time, then more and more, and at last all. */
    static void fillAndRelieveSlowly() {
      Object[] crumbs = new Object[150];
      Arrays.setAll(crumbs, i -> new byte[112 + i * i / 32]);
      // Linking these calls takes memory too.
      drop();
      QueuedTasks.spin(0);
      fill();
      for (int i = 0; i < crumbs.length; i++) {
        QueuedTasks.spin(20 * MILLI);
        crumbs[i] = null;
      }
      drop();
    }

    /** For a program whose own threads will all be waiting for memory. */
    static void dropSoonAfterFill() {
      // Linking these calls takes memory too.
      drop();
      QueuedTasks.spin(0);
      Thread.ofPlatform()
          .daemon()
          .start(() -> {
            while (!filled) {
              QueuedTasks.spin(MILLI);
            }
            QueuedTasks.spin(300 * MILLI);
            drop();
          });
    }

    /** Other threads keep making room, so this takes whatever is free until the time is up. */
    static void keepFull(long nanos) {
      // Linking this call takes memory too.
      drop();
      for (long began = System.nanoTime(); System.nanoTime() - began < nanos; ) {
        try {
          held = new Object[] {held, null, null, null};
        } catch (OutOfMemoryError full) {
          // It is meant to be.
        }
      }
    }

    /** Says whether the program got to its end without help, and exits. Waiting takes no memory. */
    static void report(CountDownLatch end) {
      long began = System.nanoTime();
      while (end.getCount() > 0 && System.nanoTime() - began < 20 * SECOND) {
        LockSupport.parkNanos(MILLI);
      }
      boolean ended = end.getCount() == 0;
      drop();
      System.out.println(ended ? "ended" : "hung");
      System.exit(0);
    }

    static void drop() {
      held = null;
    }
  }
}
