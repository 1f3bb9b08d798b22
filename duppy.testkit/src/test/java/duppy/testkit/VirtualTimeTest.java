package duppy.testkit;

import static duppy.api.Priority.direct;
import static duppy.api.Priority.immediate;
import static duppy.api.Priority.threaded;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.Computation;
import duppy.api.Event;
import duppy.api.Priority;
import duppy.api.RunningTask;
import duppy.api.Scheduler;
import duppy.api.Stall;
import duppy.api.Tick;
import duppy.api.ivar.IVar;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class VirtualTimeTest {
  private final List<String> log = new ArrayList<>();

  @Test
  void anHourOfTicksRunsEachOnTime() {
    List<Tick> ticks = new ArrayList<>();
    try (VirtualScheduler<Priority> s = VirtualScheduler.standard()) {
      s.start();
      s.every(direct(0), ofMillis(20), ticks::add);
      s.advance(ofHours(1));
      assertThat(ticks).hasSize(180_000).allMatch(tick -> tick.lateness().isZero());
    }
  }

  @Test
  void nothingRunsUntilDrivenAndIdleLeavesTheClockAlone() {
    try (var s = started("domains:2")) {
      s.submit(threaded(1), () -> s.submit(immediate(), () -> log.add("follow-up")));
      s.schedule(direct(0), Duration.ofNanos(1), () -> log.add("timer"));
      assertThat(s.snapshot().ready()).isOne();
      s.runUntilIdle();
      assertThat(log).containsExactly("follow-up");
      assertThat(s.now()).isZero();
      s.advance(Duration.ofNanos(1));
      assertThat(log).containsExactly("follow-up", "timer");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "domains:1",
        "domains:5",
        "selective-domains:0-7,8-63",
        "threads:3",
        "growing:1-4"
      })
  void everyKindOfWaitDrivesEveryPool(String pool) {
    try (var s = started(pool)) {
      Computation<Duration> sleeper =
          s.run(
              immediate(),
              () -> {
                s.reschedule(direct(9), ofHours(1));
                return s.call(threaded(40), s::now);
              });
      assertThat(sleeper.join()).isEqualTo(ofHours(1));

      IVar<String> cell = IVar.on(s.executor(direct(0)));
      s.thread(direct(0), () -> log.add(cell.join()));
      s.schedule(direct(0), ofHours(1), () -> cell.fill("full"));
      assertThat(cell.map(String::length).join()).isEqualTo(4);

      s.blocking(() -> s.await(Event.delay(ofHours(1))));
      assertThat(s.now()).isEqualTo(ofHours(3));
      assertThat(log).containsExactly("full");
    }
  }

  @Test
  void aStalledTickerCatchesUpWithoutDrift() {
    assertThat(ticksAroundAStall(Tick.Missed.CATCH_UP))
        .containsExactly(
            tick(20, 0, 0), tick(40, 50, 0), tick(60, 30, 0), tick(80, 10, 0), tick(100, 0, 0));
  }

  @Test
  void aStalledTickerSkipsWithoutDriftAndIsLateByTheWholeHoldUp() {
    assertThat(ticksAroundAStall(Tick.Missed.SKIP))
        .containsExactly(tick(20, 0, 0), tick(80, 50, 2), tick(100, 0, 0));
  }

  private static List<Tick> ticksAroundAStall(Tick.Missed missed) {
    List<Tick> ticks = new ArrayList<>();
    try (var s = started("domains:1")) {
      s.every(direct(0), ofMillis(20), missed, ticks::add);
      s.schedule(direct(1), ofMillis(20), () -> s.spend(ofMillis(70)));
      s.advance(ofMillis(100));
    }
    return ticks;
  }

  private static Tick tick(int deadlineMillis, int latenessMillis, int skipped) {
    return new Tick(ofMillis(deadlineMillis), ofMillis(latenessMillis), skipped);
  }

  @ParameterizedTest
  @ValueSource(strings = {"domains:1", "domains:3", "threads:2"})
  void realWorkBeatsAVirtualTimeout(String pool) {
    try (var s = started(pool)) {
      Computation<Boolean> work =
          s.spawn(
              threaded(0),
              () -> {
                Thread.sleep(50);
                return true;
              });
      Event done = Event.filled(work.result());
      assertThat(s.spawn(direct(0), () -> s.await(done, Event.delay(ofSeconds(10)))).join())
          .containsExactly(done);
      assertThat(s.now()).isZero();
    }
  }

  @Test
  void aLongTaskIsReportedAndAGrowingPoolGrows() {
    List<Stall<Priority>> stalls = new ArrayList<>();
    try (var s =
        VirtualScheduler.of(Scheduler.standard().pool("growing:1-2").onStall(stalls::add), 0)) {
      s.start();
      s.submit(direct(3), () -> s.spend(ofHours(1)));
      assertThat(s.spawn(direct(4), s::now).join()).isBetween(ofSeconds(1), ofMillis(1100));
      assertThat(s.snapshot().workers()).isEqualTo(2);
      assertThat(stalls).map(Stall::priority).containsExactly(direct(3));
    }
  }

  @Test
  void anExhaustedBudgetIsReportedPromptlyAfterIdleness() {
    List<Stall<Priority>> stalls = new ArrayList<>();
    try (var s = startedWithOneSlot(stalls)) {
      // In virtual time the event thread makes no rounds until a task has blocked.
      s.submit(threaded(0), () -> s.spend(ofMillis(10)));
      s.advance(ofMillis(500));
      s.submit(threaded(0), () -> s.spend(ofSeconds(10)));
      s.submit(threaded(1), () -> {});
      s.advance(ofSeconds(1));
      assertThat(stalls).map(Stall::kind).containsExactly(Stall.Kind.BUDGET);
    }
  }

  @Test
  void twoShortWaitsForASlotFarApartAreNoStall() {
    List<Stall<Priority>> stalls = new ArrayList<>();
    try (var s = startedWithOneSlot(stalls)) {
      for (int wait = 0; wait < 2; wait++) {
        s.submit(threaded(0), () -> s.spend(ofMillis(10)));
        s.submit(threaded(1), () -> {});
        // It wakes the event thread for a round that comes too soon to look for stalls.
        s.schedule(direct(0), ofMillis(15), () -> {});
        s.advance(ofMillis(1500));
      }
      assertThat(stalls).isEmpty();
    }
  }

  private static VirtualScheduler<Priority> startedWithOneSlot(List<Stall<Priority>> stalls) {
    var builder = Scheduler.standard().pool("domains:1").maxBlocking(1).onStall(stalls::add);
    var s = VirtualScheduler.of(builder, 0);
    s.start();
    return s;
  }

  @Test
  void aThreadStartedAfterIdlenessShowsItsAge() {
    try (var s = started("domains:1")) {
      s.submit(threaded(0), () -> s.spend(ofMillis(10)));
      s.advance(ofMillis(500));
      s.thread(threaded(0), () -> s.spend(ofSeconds(10)));
      s.advance(ofSeconds(1));
      assertThat(s.stop(Duration.ZERO).getFirst().duration()).isGreaterThan(ofMillis(700));
    }
  }

  @Test
  void aTimedStopNamesTheSlowTaskAndACloseLetsItFinish() {
    var s = started("domains:1");
    s.submit(threaded(7), () -> s.spend(ofHours(1)));
    s.runUntilIdle();
    assertThat(s.stop(ofSeconds(1))).map(RunningTask::priority).containsExactly(threaded(7));
    assertThat(s.now()).isEqualTo(ofSeconds(1));
    s.close();
    assertThat(s.now()).isEqualTo(ofHours(1));
  }

  @Test
  void aSeedReplaysItsOrderAndOtherSeedsFindOthers() {
    Set<List<String>> orders = new HashSet<>();
    for (long seed = 0; seed < 20; seed++) {
      List<String> order = interleaving(seed);
      assertThat(interleaving(seed)).as("seed %d", seed).hasSize(24).isEqualTo(order);
      orders.add(order);
    }
    assertThat(orders).hasSizeGreaterThan(10);
  }

  private static List<String> interleaving(long seed) {
    List<String> order = new ArrayList<>();
    try (var s = VirtualScheduler.of(Scheduler.standard().pool("domains:3"), seed)) {
      s.start();
      for (String name : List.of("a", "b", "c", "d", "e", "f")) {
        s.spawn(
            threaded(1),
            () -> {
              try {
                for (Priority next : List.of(immediate(), direct(2), threaded(1))) {
                  s.reschedule(next, ofMillis(5));
                  order.add(name + next);
                }
                return s.await(Event.delay(ofHours(1)));
              } finally {
                order.add(name + " unwound");
              }
            });
      }
      s.advance(ofSeconds(1));
    }
    return order;
  }

  static VirtualScheduler<Priority> started(String pool) {
    VirtualScheduler<Priority> scheduler = VirtualScheduler.of(Scheduler.standard().pool(pool), 42);
    scheduler.start();
    return scheduler;
  }
}
