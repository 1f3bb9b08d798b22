package duppy.testkit.internal.contract;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import duppy.api.Priority;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** What the engine assumes of a pool's methods, checked by calling them as it would. */
final class PoolChecks {
  static final List<Check> ALL =
      List.of(
          new Check("hasANameAndALegalNumberOfWorkers", PoolChecks::isWellFormed),
          new Check("predicatesGiveTheSameAnswerEachTime", PoolChecks::predicatesAreStable),
          new Check("leaveMayComeFromAnotherThread", PoolChecks::leaveFromAnotherThread),
          new Check("hooksNeitherHeedNorLoseAnInterrupt", PoolChecks::hooksKeepInterrupts),
          new Check("answersQuestionsWhileABodyIsInside", PoolChecks::answersWhileInside),
          new Check("oneBodyTooManyWaitsAndIsThenLetIn", PoolChecks::enforcesItsLimit));

  /** More than a pool would have permits for, if it leaked one each time. */
  private static final int ROUNDS = 2048;

  /** A waiter that spins never shows as blocked, so it is watched for this long at most. */
  private static final long LONGEST_WATCH_NANOS = TimeUnit.SECONDS.toNanos(1);

  private PoolChecks() {}

  private static void isWellFormed(Trial trial) {
    String name = trial.pool().name();
    assertNotNull(name, "The pool has no name.");
    assertFalse(name.isBlank(), "The pool's name is blank.");
    assertEquals(name, trial.build(_ -> {}).snapshot().pool(), "The pool's name changes.");
    assertFalse(trial.accepted().isEmpty());
  }

  private static void predicatesAreStable(Trial trial) throws Exception {
    List<Boolean> first = answers(trial);
    for (Priority priority : Trial.PRIORITIES) {
      for (var worker : trial.pool().workers()) {
        assertEquals(worker.test(priority), worker.test(priority), "Accepting " + priority);
      }
    }
    assertTrue(first.equals(elsewhere(() -> answers(trial))), "A predicate changed its answer.");
  }

  private static void leaveFromAnotherThread(Trial trial) throws Exception {
    Witness pool = trial.pool();
    for (Priority priority : trial.extremes()) {
      pool.enter(priority, priority.rank());
      elsewhere(() -> {
        pool.leave(priority);
        return true;
      });
      elsewhere(() -> pass(pool, priority));
    }
    Priority any = trial.accepted().getFirst();
    for (int round = 0; round < ROUNDS; round++) {
      pass(pool, any);
    }
  }

  private static void hooksKeepInterrupts(Trial trial) throws Exception {
    Witness pool = trial.pool();
    for (Priority priority : trial.extremes()) {
      Callable<Boolean> interruptedPass =
          () -> {
            Thread.currentThread().interrupt();
            return pass(pool, priority);
          };
      assertTrue(elsewhere(interruptedPass), "enter or leave cleared the caller's interrupt.");
      assertFalse(elsewhere(() -> pass(pool, priority)), "enter or leave interrupted the caller.");
    }
  }

  /** Predicates run wherever a task is added, and saturation is when bodies are inside. */
  private static void answersWhileInside(Trial trial) throws Exception {
    Witness pool = trial.pool();
    Priority priority = trial.accepted().getFirst();
    List<Boolean> before = answers(trial);
    pool.enter(priority, priority.rank());
    assertTrue(before.equals(elsewhere(() -> answers(trial))), "A predicate changed its answer.");
    elsewhere(() -> pool.shouldGrow(pool.workers().size()));
    pool.leave(priority);
  }

  /** The trial's conclusion compares the most that were ever inside with the claim. */
  private static void enforcesItsLimit(Trial trial) throws Exception {
    Witness pool = trial.pool();
    Priority priority = trial.accepted().getFirst();
    int limit = trial.subject.mostBodiesAtOnce();
    int holders = limit <= ROUNDS ? limit : 1;
    for (int i = 0; i < holders; i++) {
      elsewhere(() -> {
        pool.enter(priority, priority.rank());
        return true;
      });
    }
    FutureTask<Boolean> extra = new FutureTask<>(() -> pass(pool, priority));
    Thread waiter = Thread.ofPlatform().daemon().start(extra);
    awaitBlockedOrEnded(waiter);
    waiter.interrupt();
    boolean interruptedInTime = !extra.isDone() && pool.mostInside.get() == holders;
    awaitBlockedOrEnded(waiter);
    for (int i = 0; i < holders; i++) {
      pool.leave(priority);
    }
    assertTrue(extra.get() || !interruptedInTime, "enter lost an interrupt while it waited.");
  }

  /** Also waits for an interrupt to be noticed, which a waiter shows by clearing it. */
  private static void awaitBlockedOrEnded(Thread thread) {
    long began = System.nanoTime();
    while (thread.isAlive()
        && (thread.getState() == Thread.State.RUNNABLE || thread.isInterrupted())
        && System.nanoTime() - began < LONGEST_WATCH_NANOS) {
      LockSupport.parkNanos(100_000);
    }
  }

  /** Enters and leaves, and returns whether the thread is then interrupted. */
  private static boolean pass(Witness pool, Priority priority) {
    pool.enter(priority, priority.rank());
    pool.leave(priority);
    return Thread.currentThread().isInterrupted();
  }

  private static List<Boolean> answers(Trial trial) {
    return trial.pool().workers().stream()
        .flatMap(worker -> Trial.PRIORITIES.stream().map(worker::test))
        .toList();
  }

  private static <T> T elsewhere(Callable<T> work) throws ExecutionException, InterruptedException {
    FutureTask<T> task = new FutureTask<>(work);
    Thread.ofPlatform().daemon().start(task);
    return task.get();
  }
}
