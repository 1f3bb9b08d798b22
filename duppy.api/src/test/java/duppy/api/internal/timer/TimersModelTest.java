package duppy.api.internal.timer;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.TreeSet;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;

/** Compares the heaps and their buckets with a sorted set, across every growth and shrink. */
class TimersModelTest {
  private static final long MILLI = 1_000_000;

  private static final int[] URGENCIES = {7, 0, 64};

  enum Action {
    ADD,
    CANCEL,
    ADVANCE,
    MIX
  }

  /** One action, done {@code count} times with delays of up to {@code spanNanos}. */
  record Burst(Action action, int count, long spanNanos, long seed) {}

  @Provide
  Arbitrary<List<Burst>> bursts() {
    return Combinators.combine(
            Arbitraries.of(Action.class),
            Arbitraries.of(1, 2, 10, 63, 65, 100, 130, 400, 5_000),
            Arbitraries.of(3L, MILLI, 240 * MILLI, 400 * MILLI, 5_000 * MILLI, 3_600_000 * MILLI),
            Arbitraries.longs())
        .as(Burst::new)
        .list()
        .ofMinSize(5)
        .ofMaxSize(30);
  }

  @Property(seed = "1")
  void everyTimerFiresOnceAndInOrder(
      @ForAll @IntRange(min = 1, max = 3) int workers, @ForAll("bursts") List<Burst> bursts) {
    Model model = new Model(workers);
    for (Burst burst : bursts) {
      Random random = new Random(burst.seed);
      for (int i = 0; i < burst.count; i++) {
        Action action =
            burst.action == Action.MIX ? Action.values()[random.nextInt(3)] : burst.action;
        switch (action) {
          case ADD ->
              model.add(
                  random.nextLong(burst.spanNanos),
                  random.nextInt(workers),
                  URGENCIES[random.nextInt(1 + burst.count % URGENCIES.length)]);
          case CANCEL -> model.cancel(random.nextInt(Integer.MAX_VALUE));
          default -> model.advance(random.nextLong(1 + burst.spanNanos / burst.count));
        }
      }
      model.checkContents();
    }
    model.advance(Long.MAX_VALUE / 2);
    model.checkContents();
  }

  @Example
  void aHeapThatGrowsBeforeItIsFullKeepsItsTimers() {
    Model model = new Model(1);
    model.add(400 * MILLI, 0, 0);
    model.add(400 * MILLI, 0, 0);
    model.advance(220 * MILLI);
    for (int i = 0; i < 100; i++) {
      model.add(240 * MILLI, 0, 0);
    }
    for (int i = 0; i < 10; i++) {
      model.cancel(2 + 3 * i);
    }
    model.advance(1_000 * MILLI);
    model.checkContents();
  }

  private static final class Model {
    private static final Comparator<Entry> FIRING_ORDER =
        Comparator.comparingInt(Entry::urgency)
            .thenComparingLong(entry -> entry.deadline)
            .thenComparingInt(entry -> entry.worker)
            .thenComparingInt(entry -> entry.age);

    private final Timers timers;
    private final List<Entry> cancellable = new ArrayList<>();
    private final List<Entry> fired = new ArrayList<>();
    private final TreeSet<Entry> byDeadline =
        new TreeSet<>(
            Comparator.<Entry>comparingLong(entry -> entry.deadline).thenComparing(FIRING_ORDER));
    private final Random slices = new Random(1);
    private int added;
    private long now;

    Model(int workers) {
      // This clock ends the slices of an expiry at random.
      timers = new Timers(workers, () -> slices.nextBoolean() ? 0 : Long.MAX_VALUE, _ -> {});
    }

    void add(long delay, int worker, int urgency) {
      Entry entry = new Entry(now + delay, worker, urgency, added++, fired);
      timers.add(entry, entry.deadline, now, worker);
      byDeadline.add(entry);
      cancellable.add(entry);
      checkEarliest();
    }

    /** Cancels a timer, which may have fired by now. */
    void cancel(int choice) {
      if (!cancellable.isEmpty()) {
        Entry entry = cancellable.remove(choice % cancellable.size());
        assertThat(timers.remove(entry)).isEqualTo(byDeadline.remove(entry));
        checkEarliest();
      }
    }

    void advance(long nanos) {
      now += nanos;
      do {
        timers.expire(now);
      } while (timers.earliest() <= now);
      List<Entry> due = new ArrayList<>();
      while (!byDeadline.isEmpty() && byDeadline.first().deadline <= now) {
        due.add(byDeadline.removeFirst());
      }
      // Urgencies may interleave. A stable sort keeps the order within each.
      fired.sort(Comparator.comparingInt(Entry::urgency));
      due.sort(FIRING_ORDER);
      assertThat(fired).isEqualTo(due);
      fired.clear();
      checkEarliest();
    }

    void checkContents() {
      List<Entry> found = new ArrayList<>();
      timers.forEach((timer, deadline) -> {
        assertThat(deadline).isEqualTo(((Entry) timer).deadline);
        found.add((Entry) timer);
      });
      found.sort(byDeadline.comparator());
      assertThat(found).isEqualTo(List.copyOf(byDeadline));
      for (int i = 0; i < found.size(); i += 1 + found.size() / 8) {
        Entry entry = found.get(i);
        assertThat(timers.anyDueBy(entry.deadline, entry::equals)).isTrue();
        assertThat(timers.anyDueBy(entry.deadline - 1, entry::equals)).isFalse();
      }
      long first = found.isEmpty() ? Long.MAX_VALUE : found.getFirst().deadline;
      assertThat(timers.anyDueBy(first - 1, _ -> true)).isFalse();
    }

    private void checkEarliest() {
      if (!byDeadline.isEmpty()) {
        assertThat(timers.earliest()).isLessThanOrEqualTo(byDeadline.first().deadline);
      }
    }
  }

  private static final class Entry extends Timer {
    final long deadline;
    final int worker;
    final int age;
    private final int urgency;
    private final List<Entry> fired;

    Entry(long deadline, int worker, int urgency, int age, List<Entry> fired) {
      this.deadline = deadline;
      this.worker = worker;
      this.urgency = urgency;
      this.age = age;
      this.fired = fired;
    }

    @Override
    public int urgency() {
      return urgency;
    }

    @Override
    public void fire(long deadlineNanos) {
      assertThat(deadlineNanos).isEqualTo(deadline);
      fired.add(this);
    }

    @Override
    public String toString() {
      return "timer " + age + " due at " + deadline;
    }
  }
}
