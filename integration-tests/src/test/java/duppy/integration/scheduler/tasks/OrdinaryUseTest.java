package duppy.integration.scheduler.tasks;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.Computation;
import duppy.api.Event;
import duppy.api.Execution;
import duppy.api.Handle;
import duppy.api.Priority;
import duppy.integration.scheduler.fixtures.Fixture;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;

/** Ordinary programs on the real clock, with nothing set but the pool. */
@ParameterizedClass
@CsvSource({
  "domains, mounted",
  "domains, portable",
  "'selective-domains:0-7,8-63', mounted",
  "'selective-domains:0-7,8-63', portable",
  "threads, mounted",
  "threads, portable",
  "growing, mounted",
  "growing, portable"
})
class OrdinaryUseTest extends Fixture {
  private static final int TIMERS = 3_000;
  private static final int SLEEPERS = 300;

  @Parameter(0)
  String pool;

  @Parameter(1)
  String engine;

  @Override
  public String engine() {
    return engine;
  }

  @Test
  void sleepsAndTimeoutsOfMixedLengthEndOnceAndNeverEarly() {
    start(on(pool));
    Random random = new Random(pool.hashCode());
    List<Computation<Boolean>> sleepers = new ArrayList<>();
    for (int i = 0; i < SLEEPERS; i++) {
      Random own = new Random(random.nextLong());
      sleepers.add(s.spawn(anyPriority(random), () -> sleepRepeatedly(own)));
    }
    AtomicIntegerArray endings = new AtomicIntegerArray(TIMERS);
    List<Handle> timers = new ArrayList<>();
    for (int i = 0; i < TIMERS; i++) {
      if (i % 500 == 0) {
        s.blocking(() -> s.await(Event.delay(ofMillis(45))));
      }
      int index = i;
      Duration delay = anyDelay(random);
      Duration due = s.now().plus(delay);
      Runnable body =
          () -> {
            assertThat(s.now()).isGreaterThanOrEqualTo(due);
            endings.incrementAndGet(index);
          };
      timers.add(s.schedule(anyPriority(random), delay, body));
      int victim = random.nextInt(i + 1);
      if (i % 3 == 0 && timers.get(victim) != null && timers.set(victim, null).cancel()) {
        endings.incrementAndGet(victim);
      }
    }
    assertThat(sleepers).map(Computation::join).containsOnly(true);
    until(() -> !errors.isEmpty() || IntStream.range(0, TIMERS).allMatch(i -> endings.get(i) > 0));
    assertThat(s.snapshot().waiting()).isZero();
    s.stop();
    assertThat(IntStream.range(0, TIMERS).map(endings::get)).containsOnly(1);
  }

  /** Sleeps, times out, and is resumed long before a timeout, for about half a second. */
  private boolean sleepRepeatedly(Random random) {
    Duration end = s.now().plusMillis(350);
    while (s.now().compareTo(end) < 0) {
      Duration delay = anyDelay(random);
      Duration due = s.now().plus(delay);
      Priority next = anyPriority(random);
      switch (random.nextInt(3)) {
        case 0 -> s.reschedule(next, delay);
        case 1 -> assertThat(s.suspend(next, delay, _ -> {})).isFalse();
        default -> {
          Duration timeout = ofSeconds(30 + random.nextInt(3_000));
          assertThat(s.suspend(next, timeout, resume -> s.schedule(next, delay, resume))).isTrue();
        }
      }
      assertThat(s.now()).isGreaterThanOrEqualTo(due);
    }
    return true;
  }

  private static Duration anyDelay(Random random) {
    return ofNanos(random.nextLong(random.nextInt(4) == 0 ? 2_000_000 : 400_000_000));
  }

  private static Priority anyPriority(Random random) {
    return new Priority(List.of(Execution.values()).get(random.nextInt(3)), 20 * random.nextInt(3));
  }
}
