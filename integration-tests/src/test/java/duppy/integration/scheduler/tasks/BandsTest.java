package duppy.integration.scheduler.tasks;

import static duppy.api.Priority.direct;
import static duppy.api.Priority.immediate;
import static duppy.api.Priority.threaded;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import duppy.api.Band;
import duppy.api.Computation;
import duppy.api.Event;
import duppy.api.Execution;
import duppy.api.Handle;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.Snapshot;
import duppy.api.Task;
import duppy.testkit.VirtualScheduler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Bands and checkpoints, in virtual time. */
class BandsTest {
  private static final Band BULK = Band.ranks(40, 63);
  private static final Duration LONG = Duration.ofDays(1);

  private final List<String> log = new ArrayList<>();
  private VirtualScheduler<Priority> s;

  private void start(Scheduler.Builder<Priority> builder) {
    s = VirtualScheduler.of(builder, 42);
    s.start();
  }

  private static Scheduler.Builder<Priority> on(String pool, Band band) {
    return Scheduler.standard().pool(pool).band(band);
  }

  @AfterEach
  void stop() {
    if (s != null) {
      s.close();
    }
  }

  private void work(Duration length) {
    s.blocking(() -> s.await(Event.delay(length)));
  }

  private Snapshot.BandCount bulk() {
    return s.snapshot().bands().getLast();
  }

  @Test
  void aBadBandIsRefusedAtOnceByName() {
    Scheduler.Builder<Priority> builder =
        Scheduler.standard().band(BULK.minShare(0.7)).band(Band.ranks(30, 39).minShare(0.2));
    Map<String, Runnable> refusals =
        Map.of(
            "ranks 9 to 3 is empty", () -> Band.ranks(9, 3),
            "ranks 0 to 64 lies outside", () -> Band.ranks(0, 64),
            "ranks -1 to 4 lies outside", () -> Band.ranks(-1, 4),
            "ranks 40 to 63 needs a maxBlocking", () -> BULK.maxBlocking(0),
            "ranks 40 to 63 needs a maxPending", () -> BULK.maxPending(0),
            "ranks 40 to 63 needs a positive maxWait", () -> BULK.maxWait(Duration.ZERO),
            "ranks 40 to 63 needs a minShare", () -> BULK.minShare(Double.NaN),
            "ranks 63 to 63 overlaps the band of ranks 40 to 63",
                () -> builder.band(Band.ranks(63, 63)),
            "ranks 0 to 9 brings the sum of minShare to 1.0",
                () -> builder.band(Band.ranks(0, 9).minShare(0.1)));
    refusals.forEach((message, attempt) ->
        assertThatThrownBy(attempt::run)
            .isInstanceOf(IllegalArgumentException.class)
            .hasMessageContaining(message));
  }

  @ParameterizedTest
  @ValueSource(strings = {"domains:1", "growing:1-2", "selective-domains:0-45,30-63"})
  void aCappedBandLeavesSlotsForOtherRanks(String pool) {
    start(on(pool, BULK.maxBlocking(2)).maxBlocking(3));
    for (int i = 0; i < 6; i++) {
      s.submit(threaded(40 + i), () -> work(ofSeconds(1)));
    }
    s.runUntilIdle();
    s.submit(threaded(0), () -> log.add("urgent at " + s.now()));
    s.submit(direct(63), () -> log.add("direct at " + s.now()));
    s.runUntilIdle();
    assertThat(log).containsExactlyInAnyOrder("urgent at PT0S", "direct at PT0S");
    for (int second = 0; second < 3; second++) {
      assertThat(bulk().running()).isEqualTo(2);
      assertThat(bulk().ready()).isEqualTo(4 - 2 * second);
      s.advance(ofSeconds(1));
    }
    assertThat(s.snapshot().slotsInUse()).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"domains:2", "threads:2"})
  void maxPendingRefusesEveryKindOfNewWorkInItsBandAlone(String pool) {
    start(on(pool, BULK.maxPending(4)));
    List<Supplier<Handle>> kinds =
        List.of(
            () -> s.schedule(direct(40), LONG, () -> {}),
            () -> s.every(threaded(50), LONG, _ -> {}),
            () -> s.spawn(Priority.immediate(60), () -> s.await(Event.delay(LONG))),
            () -> s.add(Task.of(direct(63), List.of(Event.delay(LONG)), _ -> List.of())));
    List<Handle> handles = kinds.stream().map(Supplier::get).toList();
    s.runUntilIdle();
    assertThat(s.admits(direct(40))).isFalse();
    assertThat(s.admits(direct(39))).isTrue();
    for (Supplier<Handle> kind : kinds) {
      assertThatThrownBy(kind::get)
          .isInstanceOf(RejectedExecutionException.class)
          .hasMessageContainingAll("band of ranks 40 to 63", "maxPending of 4");
    }
    assertThatThrownBy(() -> s.executor(direct(41)).execute(() -> {}))
        .isInstanceOf(RejectedExecutionException.class);
    assertThat(s.spawn(direct(39), () -> s.call(direct(40), () -> "called")).join())
        .isEqualTo("called");
    assertThat(bulk()).extracting("pending", "refused").containsExactly(4L, 5L);
    assertThat(s.dump())
        .contains("band of ranks 40 to 63: 0 ready, 0 running, 4 pending, 5 refused");
    handles.forEach(Handle::cancel);
    s.runUntilIdle();
    assertThat(bulk().pending()).isZero();
    assertThat(s.admits(direct(40))).isTrue();
    s.stop();
    assertThat(s.admits(direct(39))).isFalse();
  }

  @Test
  void unfinishedWorkCountsAtItsCurrentPriorityAndIsNeverRefusedThere() {
    start(on("domains:1", BULK.maxPending(1)));
    s.schedule(direct(40), LONG, () -> {});
    Duration second = ofSeconds(1);
    s.spawn(
        direct(0),
        () -> {
          s.reschedule(direct(40), second);
          return s.await(direct(0), Event.delay(second));
        });
    Task<Priority> followUp = Task.of(direct(41), List.of(Event.delay(second)), _ -> List.of());
    s.add(Task.of(direct(0), List.of(Event.delay(Duration.ZERO)), _ -> List.of(followUp)));
    s.runUntilIdle();
    assertThat(bulk().pending()).isEqualTo(3);
    s.advance(second);
    assertThat(bulk()).extracting("pending", "refused").containsExactly(1L, 0L);
  }

  @Test
  void theBuildersLimitTakesNothingFromABandThatItRefuses() {
    start(on("domains:1", BULK.maxPending(2)).maxPending(1));
    s.schedule(direct(0), LONG, () -> {});
    assertThat(s.admits(direct(40))).isFalse();
    assertThatThrownBy(() -> s.submit(direct(40), () -> {}))
        .hasMessageContaining("raise maxPending");
    assertThat(bulk()).extracting("pending", "refused").containsExactly(0L, 1L);
  }

  @ParameterizedTest
  @EnumSource
  void maxWaitRefusesOnlyWhileAReadyTaskIsOlder(Execution execution) {
    start(on("domains:1", BULK.maxWait(ofMillis(50))));
    Priority priority = new Priority(execution, 40);
    s.submit(direct(0), () -> work(ofMillis(100)));
    s.runUntilIdle();
    s.schedule(priority, LONG, () -> {});
    s.submit(priority, () -> {});
    s.advance(ofMillis(50));
    s.submit(priority, () -> {});
    s.advance(ofMillis(1));
    assertThat(bulk().oldestWaitNanos()).isEqualTo(51_000_000);
    assertThat(s.admits(direct(63))).isFalse();
    assertThatThrownBy(() -> s.submit(direct(63), () -> {}))
        .isInstanceOf(RejectedExecutionException.class)
        .hasMessageContainingAll("band of ranks 40 to 63", "maxWait of PT0.05S");
    s.submit(direct(39), () -> {});
    s.advance(ofMillis(49));
    assertThat(s.admits(priority)).isTrue();
  }

  /** Keeps four tasks of that length ready, and adds up the time that they take. */
  private AtomicLong flood(Priority priority, Duration length) {
    AtomicLong nanos = new AtomicLong();
    for (int i = 0; i < 4; i++) {
      s.spawn(
          priority,
          () -> {
            while (true) {
              work(length);
              nanos.addAndGet(length.toNanos());
              s.reschedule(priority);
            }
          });
    }
    return nanos;
  }

  @ParameterizedTest
  @CsvSource({"1, 100, 2000", "1, 2000, 500", "2, 1000, 1000"})
  void aShareIsTimeAndAnIdleBandSavesNothing(int workers, long bulkMicros, long floodMicros) {
    start(on("domains:" + workers, BULK.minShare(0.1)));
    flood(direct(10), ofNanos(1_000 * floodMicros));
    s.advance(ofMillis(100));
    AtomicLong bulk = flood(direct(50), ofNanos(1_000 * bulkMicros));
    s.advance(ofMillis(200));
    assertThat(bulk.get() / 200e6 / workers).isBetween(0.085, 0.115);
    assertThat(bulk().share()).isBetween(0.055, 0.08);
  }

  @ParameterizedTest
  @ValueSource(ints = {5, 50})
  void aThreadedTaskThatKeepsSleepingLeavesTheBandsDirectWorkItsShare(int sleepMillis) {
    start(on("domains:1", BULK.minShare(0.1)));
    keepSleeping(threaded(40), ofMillis(sleepMillis));
    s.runUntilIdle();
    flood(direct(10), ofMillis(1));
    AtomicLong direct = flood(direct(40), ofMillis(1));
    s.advance(ofMillis(500));
    assertThat(direct.get() / 500e6).isGreaterThan(0.08);
  }

  private void keepSleeping(Priority priority, Duration length) {
    s.spawn(
        priority,
        () -> {
          while (true) {
            work(length);
            s.reschedule(priority);
          }
        });
  }

  @Test
  void busyDirectWorkLeavesTheBandsThreadedWorkItsShareOfTheSlots() {
    start(on("domains:1", BULK.minShare(0.1)).maxBlocking(1));
    flood(threaded(10), ofMillis(1));
    flood(direct(50), ofMillis(1));
    AtomicLong threaded = flood(threaded(40), ofMillis(1));
    s.advance(ofMillis(500));
    assertThat(threaded.get() / 500e6).isGreaterThan(0.05);
  }

  @Test
  void aTickWaitsForOneTaskAtMostThoughTheBandIsOwedMany() {
    start(on("domains:1", BULK.minShare(0.5)));
    flood(direct(10), ofMillis(1));
    flood(direct(50), ofNanos(100_000));
    List<Duration> lateness = new ArrayList<>();
    s.every(direct(0), ofNanos(3_330_000), tick -> lateness.add(tick.lateness()));
    s.advance(ofMillis(100));
    assertThat(lateness).hasSizeGreaterThan(28).allMatch(late -> late.compareTo(ofMillis(1)) <= 0);
  }

  @Test
  void aCheckpointStepsAsideOnlyForMoreUrgentWorkThatIsReadyOrDue() {
    start(Scheduler.standard().pool("domains:1"));
    s.checkpoint();
    s.submit(direct(0), s::checkpoint);
    s.spawn(
            direct(20),
            () -> {
              s.submit(direct(20), () -> log.add("peer"));
              s.schedule(direct(5), ofMillis(2), () -> log.add("timer"));
              s.schedule(direct(30), ofMillis(1), () -> log.add("lesser timer"));
              work(ofMillis(1));
              s.checkpoint();
              log.add("stayed");
              work(ofMillis(1));
              s.checkpoint();
              log.add("went on");
              for (Priority urgent : List.of(direct(19), immediate())) {
                s.submit(urgent, () -> log.add("" + urgent));
                s.checkpoint();
              }
              return log.add("ended");
            })
        .join();
    s.runUntilIdle();
    assertThat(log)
        .containsExactly(
            "stayed",
            "timer",
            "peer",
            "went on",
            "direct(19)",
            "immediate(0)",
            "ended",
            "lesser timer");
  }

  @Test
  void aThreadedCheckpointGivesItsSlotToMoreUrgentWorkAndThrowsAfterACancel() {
    start(Scheduler.standard().pool("domains:1").maxBlocking(1));
    Computation<?> loop =
        s.spawn(
            threaded(20),
            () -> {
              while (true) {
                work(ofMillis(1));
                s.checkpoint();
              }
            });
    s.runUntilIdle();
    s.submit(threaded(30), () -> log.add("lesser"));
    s.submit(threaded(10), () -> log.add("urgent"));
    s.advance(ofMillis(5));
    assertThat(log).containsExactly("urgent");
    loop.cancel();
    s.advance(ofMillis(1));
    assertThatThrownBy(loop::join).isInstanceOf(CancellationException.class);
  }
}
