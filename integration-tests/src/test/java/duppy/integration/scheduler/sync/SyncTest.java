package duppy.integration.scheduler.sync;

import static duppy.api.Priority.direct;
import static duppy.api.Priority.immediate;
import static duppy.api.Priority.threaded;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import duppy.api.Band;
import duppy.api.Computation;
import duppy.api.Event;
import duppy.api.Priority;
import duppy.api.RunningTask;
import duppy.api.Scheduler;
import duppy.api.Stall;
import duppy.api.sync.Mutex;
import duppy.api.sync.Permits;
import duppy.integration.scheduler.fixtures.VirtualTime;
import duppy.testkit.VirtualScheduler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Permits and mutexes, in virtual time. */
class SyncTest {
  private final List<String> log = new ArrayList<>();

  private static Computation<?> spawn(Scheduler<Priority> s, Priority priority, Runnable body) {
    return s.spawn(priority, Executors.callable(body));
  }

  @ParameterizedTest
  @ValueSource(strings = {"domains:1", "threads:2", "growing:1-2", "selective-domains:0-31,16-63"})
  void permitsGoByRankAndThenAge(String pool) {
    try (var s = VirtualTime.started(pool)) {
      Permits permits = Permits.of(s, 0);
      List<Priority> priorities = List.of(direct(40), threaded(10), direct(10), immediate(50));
      for (Priority priority : priorities) {
        spawn(
            s,
            priority,
            () -> {
              permits.acquire();
              log.add("" + priority);
              permits.release();
            });
        s.runUntilIdle();
      }
      assertThat(s.dump()).contains("threaded(10) computation waits for a permit");
      assertThat(permits.tryAcquire()).isFalse();
      s.schedule(direct(0), ofSeconds(1), permits::release);
      permits.acquire();
      assertThat(log).containsExactly("threaded(10)", "direct(10)", "direct(40)", "immediate(50)");
    }
  }

  @Test
  void aTimeoutOrACancelLosesNoPermit() {
    try (var s = VirtualTime.started("domains:1")) {
      Permits permits = Permits.of(s, 0);
      spawn(s, direct(0), () -> log.add(permits.tryAcquire(ofSeconds(1)) + " at " + s.now()));
      Computation<?> cancelled = spawn(s, direct(1), permits::acquire);
      spawn(s, direct(2), () -> log.add(permits.tryAcquire(ofSeconds(9)) + " at " + s.now()));
      s.advance(ofSeconds(2));
      permits.release();
      cancelled.cancel();
      s.runUntilIdle();
      assertThat(log).containsExactly("false at PT1S", "true at PT2S");
      assertThat(permits.tryAcquire(Duration.ZERO)).isFalse();
      assertThat(s.snapshot().waiting()).isZero();
    }
  }

  @Test
  void aPlainTaskMayTryAndReleaseButWaitsOnlyInsideBlocking() {
    try (var s = VirtualTime.started("domains:2")) {
      Permits permits = Permits.of(s, 1);
      s.submit(
          direct(0),
          () -> {
            assertThatThrownBy(permits::acquire).isInstanceOf(IllegalStateException.class);
            assertThat(permits.tryAcquire()).isTrue();
            log.add("" + s.blocking(() -> permits.tryAcquire(ofSeconds(1))));
            permits.release();
          });
      s.advance(ofSeconds(1));
      assertThat(log).containsExactly("false");
      assertThat(permits.tryAcquire()).isTrue();
      assertThatThrownBy(() -> Permits.of(s, -1)).isInstanceOf(IllegalArgumentException.class);
    }
  }

  @Test
  void misuseOfAMutexSaysWhatItWas() {
    try (var s = VirtualTime.started("domains:1")) {
      Mutex mutex = Mutex.of(s);
      assertThatThrownBy(mutex::release).hasMessageContaining("does not hold it");
      mutex.acquire();
      assertThatThrownBy(mutex::acquire).hasMessageContaining("already holds mutex 1");
      assertThatThrownBy(mutex::tryAcquire).hasMessageContaining("not reentrant");
      assertThat(s.spawn(direct(0), () -> catchThrowable(mutex::release)).join())
          .isInstanceOf(IllegalStateException.class);
      assertThat(s.spawn(direct(0), () -> mutex.tryAcquire(ofSeconds(1))).join()).isFalse();
      mutex.release();
      assertThat(s.spawn(direct(0), mutex::tryAcquire).join()).isTrue();
    }
  }

  @Test
  void aReadyHolderAndItsCallGoAheadAndThenItHasItsOwnRankAgain() {
    try (var s = VirtualScheduler.of(Scheduler.standard().pool("domains:1"), 1)) {
      s.start();
      Mutex mutex = Mutex.of(s);
      spawn(
          s,
          direct(60),
          () -> {
            mutex.acquire();
            s.submit(direct(20), () -> log.add("middle"));
            spawn(
                s,
                direct(0),
                () -> {
                  mutex.acquire();
                  log.add("urgent");
                });
            s.reschedule(direct(60));
            s.call(direct(61), () -> log.add("call"));
            log.add("holder at " + s.currentPriority().orElseThrow());
            mutex.release();
            s.reschedule(direct(60));
            log.add("former holder");
          });
      s.runUntilIdle();
      assertThat(log)
          .containsExactly("call", "holder at direct(60)", "urgent", "middle", "former holder");
    }
  }

  @Test
  void aHolderDoesNotInheritItsWayBehindTheCapOfItsWaitersBand() {
    Scheduler.Builder<Priority> builder =
        Scheduler.standard().pool("domains:1").band(Band.ranks(0, 9).maxBlocking(1));
    try (var s = VirtualScheduler.of(builder, 1)) {
      s.start();
      Mutex mutex = Mutex.of(s);
      spawn(
          s,
          threaded(50),
          () -> {
            mutex.acquire();
            s.await(Event.delay(ofMillis(1)));
            mutex.release();
          });
      s.runUntilIdle();
      s.submit(threaded(0), () -> log.add("" + s.blocking(() -> mutex.tryAcquire(ofSeconds(1)))));
      s.advance(ofSeconds(2));
      assertThat(log).containsExactly("true");
    }
  }

  @Test
  void aHolderThatAlreadyWaitsForAPermitMovesUpWithItsInheritedRank() {
    try (var s = VirtualTime.started("domains:1")) {
      Mutex mutex = Mutex.of(s);
      Permits permits = Permits.of(s, 0);
      spawn(s, direct(20), () -> log.add("middle " + permits.tryAcquire(ofSeconds(1))));
      spawn(
          s,
          direct(60),
          () -> {
            mutex.acquire();
            log.add("holder " + permits.tryAcquire(ofSeconds(2)));
            mutex.release();
          });
      s.runUntilIdle();
      spawn(s, direct(0), mutex::acquire);
      s.runUntilIdle();
      permits.release();
      s.advance(ofSeconds(2));
      assertThat(log).containsExactly("holder true", "middle false");
    }
  }

  @Test
  void aDumpAndAStallNameACycle() {
    List<Stall<Priority>> stalls = new ArrayList<>();
    try (var s =
        VirtualScheduler.of(Scheduler.standard().pool("domains:1").onStall(stalls::add), 1)) {
      s.start();
      List<Mutex> mutexes = List.of(Mutex.of(s), Mutex.of(s));
      for (Duration patience : List.of(ofMillis(100), ofSeconds(10))) {
        assertThat(stalls).isEmpty();
        for (int i = 0; i < 2; i++) {
          Mutex own = mutexes.get(i);
          Mutex other = mutexes.get(1 - i);
          spawn(
              s,
              direct(5 + i),
              () -> {
                own.acquire();
                s.await(Event.delay(ofMillis(1)));
                if (other.tryAcquire(patience)) {
                  other.release();
                }
                own.release();
              });
        }
        s.advance(ofSeconds(3));
      }
      assertThat(s.dump())
          .containsPattern("mutex 1 is held by direct.5. .*SyncTest.*; wanted by direct.6. ")
          .contains("direct(5) computation waits for mutex 2");
      assertThat(stalls).map(Stall::kind).containsExactly(Stall.Kind.DEADLOCK);
      assertThat(stalls.getFirst().holders())
          .extracting(RunningTask::thread)
          .containsExactly(
              "duppy-computation, in a cycle of mutexes, holds mutex 2 and waits for mutex 1",
              "duppy-computation, in a cycle of mutexes, holds mutex 1 and waits for mutex 2");
    }
  }
}
