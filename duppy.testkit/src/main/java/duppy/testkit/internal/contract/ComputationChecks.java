package duppy.testkit.internal.contract;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import duppy.api.Computation;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.ivar.IVar;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;

/** The scheduler's promises about computations, which take a pool's hooks across threads. */
final class ComputationChecks {
  static final List<Check> ALL =
      List.of(
          new Check("computationsMoveBetweenPriorities", ComputationChecks::moves),
          new Check("parkedComputationsHoldNothing", ComputationChecks::holdNothing),
          new Check("runBorrowsItsCallersPlace", ComputationChecks::nestedRun),
          new Check("aComputationMayParkInsideUnlocked", ComputationChecks::parkWhileUnlocked),
          new Check("cancelAndStopUnwindComputations", ComputationChecks::unwinding));

  private static final int CROWD = 16;

  private ComputationChecks() {}

  private static void moves(Trial trial) {
    Scheduler<Priority> scheduler = trial.start();
    List<Priority> stops = trial.extremes();
    List<Computation<List<Priority>>> crowd = new ArrayList<>();
    for (int i = 0; i < CROWD; i++) {
      crowd.add(
          scheduler.spawn(
              stops.get(i % stops.size()),
              () -> {
                List<Priority> visited = new ArrayList<>();
                for (Priority stop : stops) {
                  scheduler.reschedule(stop);
                  visited.add(scheduler.call(stops.getLast(), () -> stop));
                }
                return visited;
              }));
    }
    crowd.forEach(each -> assertEquals(stops, each.join()));
  }

  private static void holdNothing(Trial trial) throws InterruptedException {
    Scheduler<Priority> scheduler = trial.start();
    List<Priority> priorities = trial.accepted();
    IVar<Integer> gate = IVar.on(Runnable::run);
    CountDownLatch arrived = new CountDownLatch(priorities.size());
    List<Computation<Integer>> parked = new ArrayList<>();
    for (Priority priority : priorities) {
      parked.add(
          scheduler.spawn(
              priority,
              () -> {
                arrived.countDown();
                return gate.join();
              }));
    }
    arrived.await();
    gate.fill(7);
    parked.forEach(each -> assertEquals(7, each.join()));
  }

  private static void nestedRun(Trial trial) {
    Scheduler<Priority> scheduler = trial.start();
    for (Priority priority : trial.extremes()) {
      Computation<Boolean> outer =
          scheduler.run(priority, () -> scheduler.run(priority, () -> 1).result().isDone());
      assertTrue(outer.result().isDone() && outer.join(), "run returned before its body ended.");
    }
  }

  private static void parkWhileUnlocked(Trial trial) {
    Scheduler<Priority> scheduler = trial.start();
    for (Priority priority : trial.extremes()) {
      Computation<Boolean> computation =
          scheduler.spawn(
              priority,
              () -> {
                scheduler.unlocked(() -> {
                  scheduler.reschedule(priority, Duration.ofMillis(1));
                  Thread.currentThread().interrupt();
                  return true;
                });
                return Thread.interrupted();
              });
      assertTrue(computation.join(), "The interrupt was lost on the way out of unlocked.");
    }
  }

  private static void unwinding(Trial trial) {
    Scheduler<Priority> scheduler = trial.start();
    AtomicInteger unwound = new AtomicInteger();
    List<Computation<Boolean>> parked = new ArrayList<>();
    for (Priority priority : trial.extremes()) {
      parked.add(
          scheduler.run(
              priority,
              () -> {
                try {
                  scheduler.suspend(priority, _ -> {});
                  return true;
                } finally {
                  unwound.incrementAndGet();
                }
              }));
    }
    assertTrue(parked.getFirst().cancel());
    assertThrows(CancellationException.class, parked.getFirst()::join);
    assertEquals(1, unwound.get());
    scheduler.stop();
    assertEquals(parked.size(), unwound.get());
  }
}
