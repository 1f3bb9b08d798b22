package duppy.integration.scheduler.sync;

import static duppy.api.Priority.direct;
import static duppy.api.Priority.threaded;
import static duppy.api.sync.Scope.withTimeout;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import duppy.api.Event;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.sync.Channel;
import duppy.api.sync.Scope;
import duppy.api.sync.Serial;
import duppy.integration.scheduler.fixtures.VirtualTime;
import duppy.testkit.VirtualScheduler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Scopes, timeouts, channels, serial executors and drains, in virtual time. */
class StructureTest {
  private final List<String> log = new ArrayList<>();

  @ParameterizedTest
  @ValueSource(strings = {"domains:1", "threads:2", "growing:1-2", "selective-domains:0-31,16-63"})
  void forksWaitSideBySideUntilTheDeadline(String pool) throws Exception {
    try (var s = VirtualTime.started(pool)) {
      Scope.Owner<Priority, Duration> fanOut =
          scope -> {
            for (int seconds = 1; seconds <= 3; seconds++) {
              Event delay = Event.delay(ofSeconds(seconds));
              scope.launch(direct(20 * seconds), () -> s.await(delay));
            }
            return s.now();
          };
      assertThat(withTimeout(s, ofSeconds(4), () -> Scope.run(s, fanOut))).isZero();
      assertThat(s.now()).isEqualTo(ofSeconds(3));
      assertThatThrownBy(() -> withTimeout(s, ofMillis(2_500), () -> Scope.run(s, fanOut)))
          .isInstanceOf(TimeoutException.class);
      assertThat(s.now()).isEqualTo(ofMillis(5_500));
      assertThat(s.snapshot().waiting()).isZero();
    }
  }

  @Test
  void aTimeoutInterruptsASlowCallAndKeepsWhatThatThrew() {
    try (var s = VirtualTime.started("domains:1")) {
      s.launch(
              direct(5),
              () ->
                  assertThatThrownBy(() ->
                          withTimeout(s, ofMillis(95), () -> s.call(threaded(5), () -> slow(s))))
                      .isInstanceOf(TimeoutException.class)
                      .hasCauseInstanceOf(InterruptedException.class))
          .join();
      assertThat(s.now()).isEqualTo(ofMillis(100));
    }
  }

  private static boolean slow(VirtualScheduler<Priority> s) throws InterruptedException {
    while (!Thread.interrupted()) {
      s.spend(ofMillis(10));
    }
    throw new InterruptedException();
  }

  @Test
  void aChannelRefusesBadArgumentsAndAWaitInAPlainTask() {
    try (var s = VirtualTime.started("domains:1")) {
      assertThatThrownBy(() -> Channel.bounded(s, -1)).hasMessageContaining("0 or more");
      Channel<String> channel = Channel.bounded(s, 1);
      assertThatThrownBy(() -> channel.send(null)).isInstanceOf(NullPointerException.class);
      s.submit(
          direct(0),
          () -> {
            assertThatThrownBy(() -> channel.send("any")).hasMessageContaining("can park");
            assertThat(channel.trySend("room")).isTrue();
          });
      s.runUntilIdle();
      assertThat(channel.tryReceive()).contains("room");
      assertThat(channel.tryReceive()).isEmpty();
    }
  }

  @Test
  void aSerialHoldsNothingBetweenItsTasksAndGoesOnAfterAFailure() {
    var builder = Scheduler.standard().onError((_, failure) -> log.add(failure.getMessage()));
    try (var s = VirtualScheduler.of(builder.maxBlocking(1), 0)) {
      Serial serial = Serial.of(s, threaded(20));
      serial.execute(() -> {
        s.submit(threaded(0), () -> log.add("urgent"));
        throw new IllegalStateException("failed");
      });
      serial.execute(() -> log.add("second"));
      assertThat(s.dump()).contains("threaded(20) task waits for its turn in a Serial");
      s.start();
      s.runUntilIdle();
      assertThat(log).containsExactly("failed", "urgent", "second");
      assertThat(s.snapshot().slotsInUse()).isZero();
    }
  }

  @Test
  void theTasksOfASerialCountTowardsALimitAndAStopDropsThem() {
    var s = VirtualScheduler.of(Scheduler.standard().maxPending(2), 0);
    Serial serial = Serial.of(s, direct(0));
    Runnable task = () -> log.add("ran");
    serial.execute(task);
    serial.execute(task);
    assertThatThrownBy(() -> serial.execute(task)).isInstanceOf(RejectedExecutionException.class);
    assertThat(s.stop(ofSeconds(1))).isEmpty();
    assertThat(log).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"domains:1", "threads:2", "growing:1-2", "selective-domains:0-31,16-63"})
  void aDrainEndsWithItsLastWork(String pool) {
    try (var s = VirtualTime.started(pool)) {
      s.every(direct(0), ofSeconds(2), _ -> log.add("tick"));
      s.schedule(direct(40), ofSeconds(11), () -> log.add("too late"));
      s.launch(
          direct(20),
          () -> {
            s.await(Event.delay(ofSeconds(3)));
            s.schedule(threaded(20), ofSeconds(2), () -> log.add("follow-up"));
          });
      assertThat(s.drain(ofSeconds(10))).isTrue();
      assertThat(s.now()).isEqualTo(ofSeconds(5));
      assertThat(log).containsExactly("tick", "tick", "follow-up");
    }
  }

  @Test
  void aDrainGivesUpAtItsDeadline() {
    try (var s = VirtualTime.started("domains:1")) {
      s.launch(direct(20), Channel.bounded(s, 0)::receive);
      assertThat(s.drain(ofSeconds(10))).isFalse();
      assertThat(s.now()).isEqualTo(ofSeconds(10));
    }
  }

  @Test
  void aLateTickIsReportedWithWhatHeldTheWorkerOnceInTenSeconds() {
    try (var s = VirtualScheduler.of(Scheduler.standard().log(log::add), 0)) {
      s.start();
      s.every(direct(0), ofMillis(20), _ -> {});
      for (int millis : List.of(10, 1_010, 2_010, 11_010)) {
        s.schedule(direct(30), ofMillis(millis), () -> s.spend(ofMillis(60)));
      }
      s.advance(ofSeconds(12));
      List<String> reports = log.stream().filter(line -> line.contains("late")).toList();
      assertThat(reports).hasSize(2);
      assertThat(reports.getFirst())
          .startsWith("A tick of priority direct(0) and period PT0.02S was 50 ms late.")
          .contains("direct(30) on duppy-", "StructureTest")
          .doesNotContain("short runs");
      assertThat(reports.getLast()).contains("(2 more were late since the last report.)");
    }
  }

  @Test
  void aTickBehindManyShortTasksNamesTheirPriority() {
    try (var s = VirtualScheduler.of(Scheduler.standard().log(log::add), 0)) {
      s.start();
      s.every(direct(9), ofMillis(20), _ -> {});
      Priority flood = direct(5);
      for (int i = 0; i < 100; i++) {
        s.submit(flood, () -> s.spend(Duration.ofNanos(500_000)));
      }
      s.advance(ofMillis(60));
      assertThat(log).anyMatch(line -> line.contains("direct(5) in short runs, seen for 2"));
    }
  }

  @Test
  void aTickThatIsLateForTheOneBeforeItSaysSo() {
    try (var s = VirtualScheduler.of(Scheduler.standard().log(log::add), 0)) {
      s.start();
      s.every(direct(0), ofMillis(20), _ -> s.spend(ofMillis(50)));
      s.advance(ofMillis(200));
      assertThat(log).anyMatch(line -> line.contains("The tick before it ended 30 ms past"));
    }
  }
}
