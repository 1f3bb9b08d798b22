package duppy.testkit.internal.contract;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import duppy.api.Execution;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.internal.runner.Runner;
import duppy.api.internal.worker.Carrier;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;

/** The scheduler's promises about plain tasks, which no pool may get in the way of. */
final class TaskChecks {
  static final List<Check> ALL =
      List.of(
          new Check("eachPriorityRunsWhereItIsAcceptedOrIsRefused", TaskChecks::placement),
          new Check("eachWorkerTakesTheLowestRankThenTheOldest", TaskChecks::order),
          new Check("threadedTasksKeepToTheBudgetOrRunInPlace", TaskChecks::budget),
          new Check("timersFireAndNeverEarly", TaskChecks::timers),
          new Check("aFailingTaskLeavesThePoolUsable", TaskChecks::failures),
          new Check("unlockedLetsOthersIn", TaskChecks::unlocked),
          new Check("growsExactlyWhenItSaysSo", TaskChecks::growth));

  private static final int AUXILIARY = -1;
  private static final int SLOTS = 2;

  private record Run(Priority priority, int age, int worker) {}

  private TaskChecks() {}

  private static void placement(Trial trial) throws InterruptedException {
    Scheduler<Priority> scheduler = trial.build(_ -> {});
    List<Priority> accepted = trial.accepted();
    for (Priority priority : Trial.PRIORITIES) {
      if (!accepted.contains(priority)) {
        assertThrows(IllegalArgumentException.class, () -> scheduler.submit(priority, () -> {}));
      }
    }
    List<Run> runs = runAll(scheduler, accepted);
    assertEquals(
        accepted,
        runs.stream().sorted(Comparator.comparingInt(Run::age)).map(Run::priority).toList());
    var workers = trial.pool().workers();
    for (Run run : runs) {
      boolean handedOff =
          run.priority.execution() == Execution.THREADED && !trial.pool().runsThreadedInPlace();
      assertEquals(handedOff, run.worker == AUXILIARY, run + " is on the wrong kind of thread.");
      assertTrue(
          handedOff || run.worker >= workers.size() || workers.get(run.worker).test(run.priority),
          run + " is on a worker that refuses it.");
    }
  }

  /** All are ready before the start, so whatever share a worker gets, it gets in order. */
  private static void order(Trial trial) throws InterruptedException {
    List<Priority> worstFirst = new ArrayList<>(trial.accepted().reversed());
    worstFirst.addAll(trial.accepted());
    runAll(trial.build(_ -> {}), worstFirst).stream()
        .filter(run -> run.worker != AUXILIARY && run.priority.execution() != Execution.IMMEDIATE)
        .collect(Collectors.groupingBy(Run::worker))
        .values()
        .forEach(runs -> assertEquals(byRankThenAge(runs), runs));
  }

  private static List<Run> byRankThenAge(List<Run> runs) {
    return runs.stream()
        .sorted(
            Comparator.comparingInt((Run run) -> run.priority.rank()).thenComparingInt(Run::age))
        .toList();
  }

  /** Submits the tasks, starts the scheduler, and returns the runs in the order of their bodies. */
  private static List<Run> runAll(Scheduler<Priority> scheduler, List<Priority> priorities)
      throws InterruptedException {
    BlockingQueue<Run> ran = new LinkedBlockingQueue<>();
    for (int i = 0; i < priorities.size(); i++) {
      int age = i;
      Priority priority = priorities.get(i);
      scheduler.submit(priority, () -> ran.add(new Run(priority, age, workerOfCaller())));
    }
    scheduler.start();
    List<Run> runs = new ArrayList<>();
    while (runs.size() < priorities.size()) {
      runs.add(ran.take());
    }
    return runs;
  }

  private static int workerOfCaller() {
    Carrier carrier = Carrier.of(Objects.requireNonNull(Runner.current()));
    return carrier == null ? AUXILIARY : carrier.worker.index;
  }

  /** The tasks meet in groups as large as the limit, so the limit is also seen to be reached. */
  private static void budget(Trial trial) throws InterruptedException {
    List<Priority> threaded = trial.accepted(Execution.THREADED);
    assumeFalse(threaded.isEmpty(), "The pool accepts no Threaded priority.");
    Priority priority = threaded.getFirst();
    int limit = trial.pool().runsThreadedInPlace() ? trial.workersAccepting(priority) : SLOTS;
    Scheduler<Priority> scheduler =
        trial.build(builder -> builder.maxBlocking(SLOTS).growAfter(Duration.ofDays(1)));
    Phaser group = new Phaser(limit);
    AtomicInteger running = new AtomicInteger();
    AtomicInteger most = new AtomicInteger();
    CountDownLatch done = new CountDownLatch(4 * limit);
    for (int i = 0; i < 4 * limit; i++) {
      scheduler.submit(
          priority,
          () -> {
            most.accumulateAndGet(running.incrementAndGet(), Math::max);
            scheduler.unlocked(group::arriveAndAwaitAdvance);
            running.decrementAndGet();
            done.countDown();
          });
    }
    scheduler.start();
    done.await();
    assertEquals(limit, most.get(), "Threaded tasks in flight at once");
  }

  private static void timers(Trial trial) throws Exception {
    Scheduler<Priority> scheduler = trial.start();
    Duration delay = Duration.ofMillis(2);
    for (Priority priority : trial.extremes()) {
      Duration due = scheduler.now().plus(delay);
      CompletableFuture<Duration> fired = new CompletableFuture<>();
      scheduler.schedule(priority, delay, () -> fired.complete(scheduler.now()));
      assertTrue(fired.get().compareTo(due) >= 0, priority + " fired early.");
    }
  }

  private static void failures(Trial trial) throws InterruptedException {
    Scheduler<Priority> scheduler = trial.build(builder -> builder.maxBlocking(1));
    List<Priority> priorities = trial.accepted();
    for (Priority priority : priorities) {
      scheduler.submit(
          priority,
          () -> {
            Thread.currentThread().interrupt();
            throw new Trial.Planned();
          });
    }
    runAll(scheduler, priorities);
  }

  private static void unlocked(Trial trial) throws InterruptedException {
    Scheduler<Priority> scheduler = trial.start();
    for (Priority priority : trial.extremes()) {
      // A batch may put all the Immediate tasks on one worker.
      boolean batched = priority.execution() == Execution.IMMEDIATE;
      int parties = batched ? 1 : Math.min(trial.workersAccepting(priority), 8);
      Phaser meeting = new Phaser(parties);
      CountDownLatch done = new CountDownLatch(parties);
      for (int i = 0; i < parties; i++) {
        scheduler.submit(
            priority,
            () -> {
              scheduler.unlocked(meeting::arriveAndAwaitAdvance);
              done.countDown();
            });
      }
      done.await();
    }
  }

  private static void growth(Trial trial) throws Exception {
    var workers = trial.pool().workers();
    List<Priority> direct = trial.accepted(Execution.DIRECT);
    assumeFalse(
        workers.stream().anyMatch(worker -> direct.stream().noneMatch(worker)),
        "A worker accepts no Direct priority, so the suite cannot keep it busy.");
    CountDownLatch grew = new CountDownLatch(1);
    Scheduler<Priority> scheduler = trial.build(builder -> builder.growAfter(Duration.ofMillis(5)));
    CompletableFuture<Boolean> release = new CompletableFuture<>();
    Runnable blocker =
        () -> {
          if (workerOfCaller() >= workers.size()) {
            grew.countDown();
          }
          scheduler.unlocked(release::join);
        };
    for (Priority priority :
        workers.stream()
            .map(worker -> direct.stream().filter(worker).findFirst().orElseThrow())
            .distinct()
            .toList()) {
      for (int i = 0; i <= workers.size(); i++) {
        scheduler.submit(priority, blocker);
      }
    }
    scheduler.start();
    try {
      if (trial.pool().firstAnswerToSaturation.get()) {
        grew.await();
      } else {
        int now = scheduler.snapshot().workers();
        assertTrue(now == workers.size() || trial.pool().hasAskedToGrow, "It grew unasked.");
      }
    } finally {
      release.complete(true);
    }
  }
}
