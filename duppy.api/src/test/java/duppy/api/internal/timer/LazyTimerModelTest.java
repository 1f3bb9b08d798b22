package duppy.api.internal.timer;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Compares a lazy timer with a plain deadline. */
class LazyTimerModelTest {
  private static final long NEVER = Long.MAX_VALUE;

  private static final class Clock implements TimerSetter {
    final Map<Timer, Long> pending = new HashMap<>();
    int sets;
    boolean isFull;

    @Override
    public void setTimer(Timer timer, long deadlineNanos, long nowNanos) {
      if (isFull) {
        throw new OutOfMemoryError("The heap is full on purpose.");
      }
      assertThat(pending.put(timer, deadlineNanos)).isNull();
      sets++;
    }

    @Override
    public boolean cancelTimer(Timer timer) {
      return pending.remove(timer) != null;
    }

    void fireDue(long now) {
      while (pending.values().stream().anyMatch(deadline -> deadline <= now)) {
        Timer due = pending.keySet().iterator().next();
        due.fire(pending.remove(due));
      }
    }
  }

  @Property(seed = "1")
  void itExpiresOnceAtTheLastDeadlineWithOneTimerAtMost(@ForAll long seed) {
    Random random = new Random(seed);
    Clock clock = new Clock();
    AtomicInteger expiries = new AtomicInteger();
    LazyTimer timer = new LazyTimer(clock, expiries::incrementAndGet);
    long now = 0;
    long deadline = NEVER;
    int urgency = 0;
    for (int step = 0; step < 500; step++) {
      switch (random.nextInt(12)) {
        case 0 -> {
          timer.clear();
          deadline = NEVER;
          assertThat(clock.pending).isEmpty();
        }
        case 1, 2, 3, 4, 5 -> {
          urgency = random.nextInt(10) == 0 ? random.nextInt(3) : urgency;
          deadline = random.nextInt(10) == 0 ? NEVER : now + 1 + random.nextInt(50);
          timer.set(deadline, now, urgency);
        }
        default -> {
          now += random.nextInt(20);
          clock.fireDue(now);
          assertThat(expiries.getAndSet(0)).isEqualTo(deadline <= now ? 1 : 0);
          deadline = deadline <= now ? NEVER : deadline;
        }
      }
      assertThat(clock.pending).hasSizeLessThan(2);
      if (deadline != NEVER) {
        assertThat(clock.pending.keySet()).extracting(Timer::urgency).containsExactly(urgency);
      }
    }
  }

  @Example
  void puttingOffTheDeadlineSetsNoTimer() {
    Clock clock = new Clock();
    LazyTimer timer = new LazyTimer(clock, () -> {});
    for (long now = 0; now < 1_000; now++) {
      timer.set(now + 5_000, now, 0);
    }
    assertThat(clock.sets).isOne();
  }

  @Example
  void aTimerThatFoundNoMemoryToMoveIsSetAgainByTheNextWait() {
    Clock clock = new Clock();
    LazyTimer timer = new LazyTimer(clock, () -> {});
    timer.set(10, 0, 0);
    timer.set(20, 0, 0);
    clock.isFull = true;
    clock.fireDue(10);
    clock.isFull = false;
    timer.set(30, 10, 0);
    assertThat(clock.pending).hasSize(1);
  }
}
