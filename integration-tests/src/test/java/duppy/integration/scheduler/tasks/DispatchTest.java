package duppy.integration.scheduler.tasks;

import static duppy.api.Priority.direct;
import static duppy.api.Priority.immediate;
import static duppy.api.Priority.threaded;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import duppy.api.Execution;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.Snapshot;
import duppy.api.Stall;
import duppy.integration.scheduler.fixtures.Fixture;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

class DispatchTest extends Fixture {
  @Test
  void rankedTasksRunByRankThenAgeAcrossBothClasses() {
    build(on("threads:1"));
    s.submit(direct(9), note("direct 9"));
    s.submit(threaded(3), note("threaded 3, older"));
    s.submit(direct(3), note("direct 3"));
    s.submit(threaded(3), note("threaded 3, newer"));
    s.submit(direct(63), note("direct 63"));
    s.submit(threaded(0), note("threaded 0"));
    s.start();
    awaitTrace(6);
    assertThat(trace)
        .containsExactly(
            "threaded 0",
            "threaded 3, older",
            "direct 3",
            "threaded 3, newer",
            "direct 9",
            "direct 63");
  }

  @Test
  void aBatchTakesEveryImmediateTaskAndAlternatesWithOneOther() {
    build(on("domains:1"));
    s.submit(direct(0), note("d1"));
    s.submit(direct(0), note("d2"));
    s.submit(immediate(9), () -> refill(1));
    s.submit(immediate(0), note("other"));
    s.start();
    awaitTrace(6);
    assertThat(trace).containsExactly("i1", "other", "d1", "i2", "d2", "i3");
  }

  private void refill(int round) {
    trace.add("i" + round);
    if (round < 3) {
      s.submit(immediate(), () -> refill(round + 1));
    }
  }

  @Test
  void aBatchKeepsTheSubmittersOrderAcrossTheLanesOfASelectivePool() {
    start("selective-domains:0-7,0-63");
    Latch both = occupy(direct(20));
    occupy(direct(0));
    for (int rank : new int[] {1, 30, 2, 31, 3}) {
      s.submit(immediate(rank), note("" + rank));
    }
    both.open();
    awaitTrace(5);
    assertThat(trace).containsExactly("1", "30", "2", "31", "3");
  }

  @Test
  void directTasksSpreadOverTheWorkers() {
    start("domains:3");
    List<Latch> held = List.of(occupy(direct(1)), occupy(direct(1)), occupy(direct(1)));
    s.submit(direct(0), note("fourth"));
    assertThat(s.snapshot().running()).isEqualTo(3);
    assertThat(s.snapshot().ready()).isEqualTo(1);
    held.get(1).open();
    awaitTrace(1);
  }

  @Test
  void threadedTasksWaitForASlotWhileDirectOnesPassThem() {
    start(on("domains:1").maxBlocking(1));
    Latch holder = occupy(threaded(0));
    s.submit(threaded(5), note("threaded 5"));
    s.submit(threaded(1), note("threaded 1"));
    s.submit(direct(63), note("direct"));
    awaitTrace(1);
    assertThat(s.snapshot().slotsInUse()).isEqualTo(1);
    holder.open();
    awaitTrace(3);
    assertThat(trace).containsExactly("direct", "threaded 1", "threaded 5");
  }

  @Test
  void aReservationAddsASlotAndItsThreadLeavesOnceIdle() {
    start(on("domains:1").maxBlocking(1));
    Latch first = occupy(threaded(0));
    Latch second = latch();
    s.submit(threaded(0), second::pass);
    Scheduler.Reservation extra = s.reserveBlocking();
    second.awaitArrival();
    extra.close();
    extra.close();
    assertThat(s.snapshot().slots()).isEqualTo(1);
    first.open();
    second.open();
    until(() -> engineThreads().stream().filter(name -> name.contains("auxiliary")).count() == 1);
    runOne(threaded(0));
  }

  @Test
  void oneIdleAuxiliaryThreadDoesNotSerializeTwoTasks() {
    start("domains:1");
    runOne(threaded(0));
    Latch barrier = latch();
    s.submit(threaded(0), barrier::pass);
    s.submit(threaded(0), barrier::pass);
    barrier.awaitArrival();
    barrier.awaitArrival();
    assertThat(s.snapshot().slotsInUse()).isEqualTo(2);
  }

  @Test
  void manyShortTasksMakeNoMoreThreadsThanTheBudget() throws Exception {
    start(on("domains:2").maxBlocking(4));
    Set<Thread> threads = ConcurrentHashMap.newKeySet();
    CountDownLatch done = new CountDownLatch(10_000);
    for (int i = 0; i < 10_000; i++) {
      s.submit(
          threaded(0),
          () -> {
            threads.add(Thread.currentThread());
            done.countDown();
          });
    }
    done.await();
    assertThat(threads).hasSizeBetween(1, 4).noneMatch(Thread::isVirtual);
  }

  @Test
  void aStuckWorkerStrandsNeitherItsTimersNorWhatItSubmitted() {
    start("domains:2");
    Latch stuck = latch();
    s.submit(
        immediate(),
        () -> {
          s.submit(immediate(), note("immediate"));
          s.submit(direct(0), note("direct"));
          s.schedule(direct(0), ofMillis(5), note("timer"));
          stuck.pass();
        });
    awaitTrace(3);
    assertThat(trace).containsExactlyInAnyOrder("immediate", "direct", "timer");
  }

  @Test
  void noWakeUpIsLostWhenWorkersKeepFallingAsleep() {
    start("domains:2");
    List<Priority> priorities = List.of(immediate(), direct(3), threaded(3));
    for (int i = 0; i < 6_000; i++) {
      runOne(priorities.get(i % 3));
    }
    until(() -> s.snapshot().counts().isEmpty());
  }

  @Test
  void aSelectiveWorkerTakesOnlyWhatItAccepts() {
    start("selective-domains:0-7,8-40");
    Latch bulk = occupy(direct(20));
    s.submit(direct(20), note("bulk"));
    s.submit(immediate(20), note("bulk"));
    runOne(direct(0));
    assertThat(trace).isEmpty();
    bulk.open();
    awaitTrace(2);
    assertThatThrownBy(() -> s.submit(direct(41), () -> {}))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("No worker accepts priority direct(41)");
  }

  @Test
  void aGrowingPoolAddsWorkersWhileAllAreStuckAndStopsAtItsLimit() {
    start(on("growing:1-3").growAfter(ofMillis(10)));
    occupy(direct(0));
    occupy(direct(0));
    occupy(immediate());
    until(() -> s.snapshot().workers() == 3);
    assertThat(s.snapshot().running()).isEqualTo(3);
  }

  @Test
  void waitingForASlotDoesNotGrowThePool() throws Exception {
    start(on("growing:1-3").growAfter(ofMillis(20)).stallAfter(ofMillis(200)).maxBlocking(1));
    occupy(threaded(0));
    s.submit(threaded(0), () -> {});
    assertThat(stalls.take().kind()).isEqualTo(Stall.Kind.BUDGET);
    assertThat(s.snapshot().workers()).isEqualTo(1);
  }

  @Test
  void theDefaultsAreThreadedAtRankZero() {
    try (Scheduler<String> plain = Scheduler.<String>builder().build()) {
      plain.submit("anything", () -> {});
      assertThat(plain.snapshot().counts())
          .containsExactly(new Snapshot.Count(Execution.THREADED, 0, 1, 0, 0));
      assertThat(plain.snapshot().slots()).isEqualTo(64);
      assertThat(plain.snapshot().workers()).isEqualTo(Runtime.getRuntime().availableProcessors());
    }
  }

  @Test
  void aBadRankOrSettingFailsWhereItIsGiven() {
    try (Scheduler<Integer> numbered = Scheduler.<Integer>builder().rank(n -> n).build()) {
      assertThatThrownBy(() -> numbered.submit(64, () -> {})).hasMessageContaining("rank 64");
      assertThatThrownBy(() -> numbered.spawn(-1, () -> 1)).hasMessageContaining("rank -1");
    }
    assertThatThrownBy(() -> Scheduler.standard().maxBlocking(0))
        .hasMessageContaining("maxBlocking");
    assertThatThrownBy(() -> Scheduler.standard().growAfter(Duration.ZERO))
        .hasMessageContaining("growAfter");
  }

  @Test
  void threadsSpreadOverTheAcceptingWorkersAndTheirFailuresAreReported() throws Exception {
    build(on("selective-domains:0-7,0-63,0-63"));
    Latch held = latch();
    s.thread(direct(0), held::pass);
    s.start();
    for (int i = 0; i < 4; i++) {
      s.thread(direct(30), held::pass);
    }
    Thread named = s.thread(direct(0), held::pass);
    assertThat(named.getName()).endsWith("on-worker-0");
    assertThat(named.isVirtual()).isFalse();
    assertThat(s.snapshot().threadsPerWorker()).containsExactly(1, 2, 2);
    held.open();
    s.thread(direct(0), () -> Integer.parseInt("x"));
    assertThat(errors.take()).isInstanceOf(NumberFormatException.class);
    until(() -> s.snapshot().threadsPerWorker().equals(List.of(0, 0, 0)));
  }

  @Test
  void onTheThreadsPoolAThreadIsMadeInPlaceAndRunsOutsideTheTurn() throws Exception {
    start("threads:2");
    occupy(threaded(0));
    s.thread(direct(0), note("ran")).join();
    assertThat(trace).containsExactly("ran");
    assertThat(s.snapshot().threadsPerWorker()).containsExactly(0, 0);
  }
}
