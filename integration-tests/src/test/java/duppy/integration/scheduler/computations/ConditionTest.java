package duppy.integration.scheduler.computations;

import static duppy.api.Priority.direct;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.Computation;
import duppy.api.Condition;
import duppy.integration.scheduler.fixtures.BothEngines;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;

class ConditionTest extends BothEngines {
  private final Semaphore permits = new Semaphore(0);

  private Computation<Boolean> waiter(Condition condition, String name) {
    return s.run(
        direct(0),
        () -> {
          condition.await(permits::tryAcquire);
          return trace.add(name);
        });
  }

  @Test
  void aSignalWakesTheOldestWaiterAndABroadcastAll() {
    start("domains:1");
    Condition condition = s.condition();
    List.of("a", "b", "c").forEach(name -> waiter(condition, name));
    permits.release(3);
    condition.signal();
    runOne(direct(63));
    assertThat(trace).containsExactly("a");
    condition.broadcast();
    runOne(direct(63));
    assertThat(trace).containsExactly("a", "b", "c");
  }

  @Test
  void aWaiterWhosePredicateIsFalseWaitsOnUntilItsTimeout() {
    start("domains:1");
    Condition condition = s.condition();
    Duration began = s.now();
    Computation<Boolean> waiter =
        s.run(direct(0), () -> condition.await(ofMillis(20), () -> false));
    condition.signal();
    assertThat(waiter.join()).isFalse();
    assertThat(s.now().minus(began)).isGreaterThanOrEqualTo(ofMillis(20));
  }

  @Test
  void aSignalBetweenTheCheckAndTheWaitIsNotLost() {
    start("domains:1");
    Condition condition = s.condition();
    AtomicBoolean ready = new AtomicBoolean();
    BooleanSupplier signalsJustAfterLooking =
        () -> {
          boolean seen = ready.getAndSet(true);
          condition.signal();
          return seen;
        };
    assertThat(s.spawn(direct(0), () -> condition.await(LONG, signalsJustAfterLooking)).join())
        .isTrue();
  }

  @Test
  void aSignalRacingACancelReachesExactlyOneWaiter() {
    start("domains:2");
    for (int round = 1; round <= 500; round++) {
      Condition condition = s.condition();
      Computation<?> first = waiter(condition, "first");
      Computation<?> second = waiter(condition, "second");
      s.submit(direct(0), first::cancel);
      permits.release();
      condition.signal();
      awaitTrace(round);
      until(first.result()::isDone);
      second.cancel();
      until(second.result()::isDone);
      assertThat(trace).hasSize(round);
    }
  }
}
