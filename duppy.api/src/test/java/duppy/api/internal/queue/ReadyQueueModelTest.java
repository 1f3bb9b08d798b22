package duppy.api.internal.queue;

import static duppy.api.Priority.direct;
import static duppy.api.Priority.threaded;
import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.Execution;
import duppy.api.internal.queue.ReadyLincheckTest.Numbered;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

/** Compares the ready queue and its budget with a list that is searched from end to end. */
class ReadyQueueModelTest {
  private final Partitions partitions = ReadyLincheckTest.twoPartitions();
  private final List<Job> model = new ArrayList<>();
  private final List<Job> made = new ArrayList<>();
  private ReadyQueue queue;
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
    queue = new ReadyQueue(partitions, slots, true);
    for (int step = 0; step < 1_500; step++) {
      boolean swelling = step % 500 < 200;
      switch (random.nextInt(swelling ? 16 : 9)) {
        case 0, 1, 2 -> take(random.nextInt(2), random.nextInt(20) == 0);
        case 3 -> takeKeepingSlot(random.nextInt(2));
        case 4, 5 -> returnSlot();
        case 6 -> remove(random);
        case 7 -> changeSlots(slots > 1 && random.nextBoolean() ? -1 : 1);
        default -> add(random.nextBoolean(), 63 * random.nextInt(ranks) / Math.max(1, ranks - 1));
      }
      checkCounts();
    }
    queue.clear(job -> assertThat(model.remove(job)).isTrue());
    assertThat(model).isEmpty();
    made.clear();
  }

  private void add(boolean threaded, int rank) {
    Job job =
        new Numbered(made.size(), partitions.levelOf(threaded ? threaded(rank) : direct(rank)));
    made.add(job);
    model.add(job);
    assertThat(queue.add(job, false)).isEqualTo(!threaded || hasFreeSlot());
  }

  private void take(int worker, boolean findsNoThread) {
    Job best = best(worker, hasFreeSlot());
    assertThat(queue.take(worker)).isSameAs(best);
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
      assertThat(queue.takeKeepingSlot(worker)).isSameAs(expected);
      model.remove(expected);
    }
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
    assertThat(queue.slots()).isEqualTo(slots);
    assertThat(queue.slotsInUse()).isEqualTo(inUse);
    assertThat(queue.isStarvedOfSlots())
        .isEqualTo(!hasFreeSlot() && model.stream().anyMatch(ReadyQueueModelTest::isThreaded));
    assertThat(Arrays.stream(partitions.all()).anyMatch(queue::hasTakeable))
        .isEqualTo(best(0, hasFreeSlot()) != null);
  }

  private Job best(int worker, boolean includeThreaded) {
    return model.stream()
        .filter(job -> (worker == 0 || job.level.rank > 0) && (includeThreaded || !isThreaded(job)))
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
