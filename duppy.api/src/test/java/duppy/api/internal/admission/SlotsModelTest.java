package duppy.api.internal.admission;

import static duppy.api.Priority.direct;
import static duppy.api.Priority.threaded;
import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.Execution;
import duppy.api.internal.admission.ReadyLincheckTest.Numbered;
import duppy.api.internal.queue.Job;
import duppy.api.internal.queue.Partitions;
import duppy.api.internal.queue.PriorityLevel;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

/** Compares the order of tasks, and their budget, with a list that is searched from end to end. */
class SlotsModelTest {
  private final Partitions partitions = ReadyLincheckTest.twoPartitions();
  private final List<Job> model = new ArrayList<>();
  private final List<Job> made = new ArrayList<>();
  private Chooser queue;
  private int slots;
  private int inUse;
  private boolean outOfThreads;

  @Property(seed = "1")
  void jobsLeaveByRankAndAgeWithinTheBudget(
      @ForAll long seed, @ForAll @IntRange(min = 1, max = 64) int ranks) {
    Random random = new Random(seed);
    slots = 1 + random.nextInt(4);
    inUse = 0;
    outOfThreads = false;

    queue = new Chooser(partitions, slots, true, new FakeWorkers(2));
    for (int step = 0; step < 1_500; step++) {
      boolean swelling = step % 500 < 200;
      switch (random.nextInt(swelling ? 19 : 10)) {
        case 0, 1, 2 -> take(random.nextInt(2), random.nextInt(20) == 0);
        case 3 -> takeKeepingSlot(random.nextInt(2));
        case 4, 5 -> returnSlot();
        case 6 -> remove(random);
        case 7 -> changeSlots(slots > 1 && random.nextBoolean() ? -1 : 1);
        case 8 -> move(random);
        default -> add(random.nextBoolean(), 63 * random.nextInt(ranks) / Math.max(1, ranks - 1));
      }
      checkCounts();
      checkLeftReady(random.nextInt(made.size() + 1));
    }
    Stream.generate(queue::takeAny)
        .takeWhile(Objects::nonNull)
        .forEach(job -> assertThat(model.remove(job)).isTrue());
    assertThat(model).isEmpty();
    made.clear();
  }

  private void add(boolean threaded, int rank) {
    PriorityLevel level = partitions.levelOf(threaded ? threaded(rank) : direct(rank));
    Job job = new Numbered(made.size(), level);
    made.add(job);
    model.add(job);
    queue.add(job, false);
  }

  private void take(int worker, boolean findsNoThread) {
    Job best = best(worker, hasFreeSlot());
    assertThat(queue.take(worker, 0)).isSameAs(best);

    if (isThreaded(best) && findsNoThread) {
      queue.putBack(best);
      outOfThreads = true;
    } else {
      model.remove(best);
      inUse += isThreaded(best) ? 1 : 0;
    }
  }

  private void takeKeepingSlot(int worker) {
    Job best = best(worker, true);
    if (inUse > 0) {
      Job expected = inUse <= slots && isThreaded(best) ? best : null;
      assertThat(queue.takeKeepingSlot(worker, null, false, 0)).isSameAs(expected);

      model.remove(expected);
    }
  }

  /** Moves a job, which may have been taken by now, within the ranks that both workers accept. */
  private void move(Random random) {
    Job job = made.isEmpty() ? null : made.get(random.nextInt(made.size()));
    if (job != null && job.level.rank > 0) {
      PriorityLevel to = job.level.partition.level(job.level.execution, 1 + random.nextInt(63));
      boolean moves = !to.equals(job.level) && model.remove(job);
      assertThat(queue.requeue(job, () -> to, 0)).isEqualTo(moves);
      if (moves) {
        assertThat(job.level).isSameAs(to);
        made.add(job);
        model.add(job);
      }
    }
  }

  private void checkLeftReady(long mark) {
    assertThat(queue.synchronize()).isEqualTo(made.size());
    assertThat(queue.hasDirectBefore(63, mark))
        .isEqualTo(
            model.stream()
                .anyMatch(job -> job.order < mark && job.level.rank == 63 && !isThreaded(job)));
  }

  private void returnSlot() {
    if (inUse > 0) {
      queue.returnSlot();
      inUse--;
    } else {
      assertThat(queue.retryThreads()).isEqualTo(outOfThreads);
    }
    outOfThreads = false;
  }

  /** Removes a job, which may have been taken by now. */
  private void remove(Random random) {
    if (!made.isEmpty()) {
      Job job = made.get(random.nextInt(made.size()));
      assertThat(queue.remove(job)).isEqualTo(model.remove(job));
    }
  }

  private void changeSlots(int change) {
    queue.changeSlots(change);
    slots += change;
  }

  private void checkCounts() {
    assertThat(queue.slots.limit()).isEqualTo(slots);
    assertThat(queue.slots.inUse()).isEqualTo(inUse);
    assertThat(queue.isStarvedOfSlots())
        .isEqualTo(!hasFreeSlot() && model.stream().anyMatch(SlotsModelTest::isThreaded));
    assertThat(queue.hasJobFor(0)).isEqualTo(best(0, hasFreeSlot()) != null);
  }

  private Stream<Job> takeable(int worker, boolean includeThreaded) {
    return model.stream()
        .filter(
            job -> (worker == 0 || job.level.rank > 0) && (includeThreaded || !isThreaded(job)));
  }

  private Job best(int worker, boolean includeThreaded) {
    return takeable(worker, includeThreaded)
        .min(Comparator.comparingInt(job -> job.level.rank))
        .orElse(null);
  }

  private boolean hasFreeSlot() {
    return inUse < slots && !outOfThreads;
  }

  private static boolean isThreaded(Job job) {
    return job != null && job.level.execution == Execution.THREADED;
  }
}
