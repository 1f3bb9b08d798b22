package duppy.api.internal.timer;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TimersTest {
  private final List<Entry> fired = new ArrayList<>();
  private final List<Long> announced = new ArrayList<>();
  private final Timers timers = new Timers(3, () -> 0, announced::add);

  @ParameterizedTest
  @ValueSource(longs = {1, 1_000_000, 100_000_000_000L})
  void survivorsRingInDeadlineOrderWhileTheHeapsGrowAndShrink(long unitNanos) {
    Random random = new Random(unitNanos);
    List<Entry> kept = new ArrayList<>();
    List<Entry> removed = new ArrayList<>();
    for (int i = 0; i < 30_000; i++) {
      Entry entry = new Entry(random.nextInt(1_000) * unitNanos);
      timers.add(entry, entry.deadline, 0, (int) (entry.deadline % 3));
      (random.nextInt(100) == 0 ? kept : removed).add(entry);
    }
    Collections.shuffle(removed, random);
    assertThat(removed).allMatch(timers::remove).noneMatch(timers::remove);
    kept.sort((left, right) -> Long.compare(left.deadline, right.deadline));

    timers.expire(499 * unitNanos);
    assertThat(fired)
        .isEqualTo(kept.stream().filter(entry -> entry.deadline <= 499 * unitNanos).toList());
    assertThat(timers.earliest()).isBetween(499 * unitNanos + 1, kept.get(fired.size()).deadline);
    timers.expire(1_000 * unitNanos);
    assertThat(fired).isEqualTo(kept).noneMatch(timers::remove);
  }

  @Test
  void equalDeadlinesKeepTheirOrderHoweverEarlyEachWasSet() {
    long deadline = 100_000_000_000L;
    List<Entry> entries = new ArrayList<>();
    for (long now = 0; now < deadline; now += 100_000_000) {
      timers.expire(now);
      entries.add(new Entry(deadline));
      timers.add(entries.getLast(), deadline, now, 0);
    }
    timers.expire(deadline - 1);
    assertThat(fired).isEmpty();
    timers.expire(deadline);
    assertThat(fired).isEqualTo(entries);
  }

  @Test
  void onlyATimerThatComesFirstIsAnnounced() {
    for (long deadline : new long[] {50, 70, 20, 20}) {
      timers.add(new Entry(deadline), deadline, 0, 0);
    }
    assertThat(announced).containsExactly(50L, 20L);
  }

  @Test
  void clearingHandsOverEveryTimerAndFiresNone() {
    for (int i = 0; i < 10_000; i++) {
      timers.add(new Entry(i * 100_000L), i * 100_000L, 0, i);
    }
    List<Timer> cleared = new ArrayList<>();
    timers.clear(cleared::add);
    timers.expire(Long.MAX_VALUE);
    assertThat(Set.copyOf(cleared)).hasSize(10_000);
    assertThat(fired).isEmpty();
  }

  private final class Entry extends Timer {
    final long deadline;

    Entry(long deadline) {
      this.deadline = deadline;
    }

    @Override
    public int urgency() {
      return 0;
    }

    @Override
    public void fire(long deadlineNanos) {
      assertThat(deadlineNanos).isEqualTo(deadline);
      fired.add(this);
    }
  }
}
