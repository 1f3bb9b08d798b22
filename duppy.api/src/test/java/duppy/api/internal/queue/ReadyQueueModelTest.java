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
import java.util.stream.Stream;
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
  private Loan single;
  private Loan standing;
  private boolean lastTakeBorrowed;

  static final class OfThread extends ThreadJob {
    OfThread(PriorityLevel level, boolean woken) {
      super("", level, Thread.currentThread(), woken);
    }

    @Override
    public boolean isPending() {
      return true;
    }

    @Override
    public void run() {
      throw new AssertionError("A queue runs nothing.");
    }
  }

  @Property(seed = "1")
  void jobsLeaveByRankAndAgeWithinTheBudget(
      @ForAll long seed, @ForAll @IntRange(min = 1, max = 64) int ranks) {
    Random random = new Random(seed);
    slots = 1 + random.nextInt(4);
    inUse = 0;
    outOfThreads = false;
    single = standing = null;
    lastTakeBorrowed = false;
    queue = new ReadyQueue(partitions, slots, true);
    for (int step = 0; step < 1_500; step++) {
      boolean swelling = step % 500 < 200;
      switch (random.nextInt(swelling ? 21 : 12)) {
        case 0, 1, 2 -> take(random.nextInt(2), random.nextInt(20) == 0);
        case 3 -> takeKeepingSlot(random.nextInt(2));
        case 4, 5 -> returnSlot();
        case 6 -> remove(random);
        case 7 -> changeSlots(slots > 1 && random.nextBoolean() ? -1 : 1);
        case 8 -> lend(random);
        case 10 -> move(random);
        case 9 -> takeThread(random.nextInt(2), random.nextBoolean(), random.nextInt(4) == 0);
        default ->
            add(
                random.nextInt(4),
                random.nextBoolean(),
                63 * random.nextInt(ranks) / Math.max(1, ranks - 1));
      }
      checkCounts();
      checkLeftReady(random.nextInt(made.size() + 1));
    }
    queue.clear(job -> assertThat(model.remove(job)).isTrue());
    assertThat(model).isEmpty();
    made.clear();
  }

  private void add(int kind, boolean threaded, int rank) {
    PriorityLevel level = partitions.levelOf(threaded ? threaded(rank) : direct(rank));
    Job job = kind < 2 ? new OfThread(level, kind == 0) : new Numbered(made.size(), level);
    made.add(job);
    model.add(job);
    assertThat(queue.add(job, false)).isEqualTo(!threaded || hasFreeSlot());
  }

  private void take(int worker, boolean findsNoThread) {
    Job borrower = borrower(worker, hasFreeSlot());
    Job best = borrower != null ? borrower : best(worker, hasFreeSlot());
    assertThat(queue.take(worker)).isSameAs(best);
    noteTake(best, borrower);
    if (isThreaded(best) && borrower == null && findsNoThread) {
      queue.putBack(best);
      outOfThreads = true;
    } else {
      model.remove(best);
      inUse += isThreaded(best) ? 1 : 0;
    }
  }

  private void takeKeepingSlot(int worker) {
    Job borrower = borrower(worker, true);
    Job best = borrower != null ? borrower : best(worker, true);
    if (inUse > 0) {
      Job expected = inUse <= slots && isThreaded(best) ? best : null;
      assertThat(queue.takeKeepingSlot(worker)).isSameAs(expected);
      noteTake(expected, borrower);
      model.remove(expected);
    }
  }

  private void takeThread(int worker, boolean oldest, boolean withoutSlot) {
    Stream<Job> eligible =
        withoutSlot
            ? model.stream().filter(job -> isThreaded(job) && !hasFreeSlot())
            : takeable(worker, hasFreeSlot());
    Job expected =
        eligible
            .filter(job -> isAmong(job, Among.THREADS))
            .min(Comparator.comparingInt(job -> oldest ? 0 : job.level.rank))
            .orElse(null);
    assertThat(
            withoutSlot
                ? queue.takeWithoutSlot(Among.THREADS, -1L, oldest)
                : queue.takeThread(worker, oldest))
        .isSameAs(expected);
    model.remove(expected);
    inUse += isThreaded(expected) && !withoutSlot ? 1 : 0;
  }

  /** Moves a job, which may have been taken by now, within the ranks that both workers accept. */
  private void move(Random random) {
    Job job = made.isEmpty() ? null : made.get(random.nextInt(made.size()));
    if (job != null && job.level.rank > 0) {
      PriorityLevel to = job.level.partition.level(job.level.execution, 1 + random.nextInt(63));
      boolean moves = !to.equals(job.level) && model.remove(job);
      assertThat(queue.move(job, () -> to, 0)).isEqualTo(moves);
      if (moves) {
        assertThat(job.level).isSameAs(to);
        made.add(job);
        model.add(job);
      }
    }
  }

  private void lend(Random random) {
    boolean wanted = random.nextInt(4) != 0;
    Among among = List.of(Among.values()).get(random.nextInt(Among.values().length));
    Loan loan = new Loan(random.nextInt(65), among, random.nextInt(made.size() + 1), () -> wanted);
    if (random.nextBoolean()) {
      single = loan;
      queue.loans.lendOnce(loan);
    } else {
      standing = random.nextBoolean() ? loan : null;
      queue.loans.keepLending(standing);
    }
  }

  private Loan dueLoan() {
    return single != null && single.isWanted().getAsBoolean()
        ? single
        : standing != null && standing.isWanted().getAsBoolean() && !lastTakeBorrowed
            ? standing
            : null;
  }

  private Job borrower(int worker, boolean includeThreaded) {
    Loan loan = dueLoan();
    Job best = best(worker, includeThreaded);
    if (loan == null || best == null || best.level.urgency < loan.urgency()) {
      return null;
    }
    return takeable(worker, includeThreaded)
        .filter(job -> job.level.urgency > loan.urgency() && isAmong(job, loan.among()))
        .filter(job -> job.order < loan.readyBefore())
        .findFirst()
        .orElse(null);
  }

  private void noteTake(Job taken, Job borrower) {
    if (taken != null) {
      single = borrower != null && dueLoan().equals(single) ? null : single;
      lastTakeBorrowed = borrower != null;
    }
  }

  private void checkLeftReady(long mark) {
    assertThat(queue.mark()).isEqualTo(made.size());
    List<Job> left = model.stream().filter(job -> job.order < mark).toList();
    assertThat(queue.leastUrgent(Among.ALL_JOBS, mark))
        .isEqualTo(left.stream().mapToInt(job -> job.level.urgency).max().orElse(0));
    List<Job> woken = left.stream().filter(job -> isAmong(job, Among.WOKEN_THREADS)).toList();
    List<ThreadJob> found = queue.wokenThreads(mark, 8);
    assertThat(found.size()).isEqualTo(Math.min(8, woken.size()));
    assertThat(woken.containsAll(found)).isTrue();
  }

  private static boolean isAmong(Job job, Among among) {
    return among == Among.ALL_JOBS
        || (job instanceof ThreadJob thread && (among == Among.THREADS || thread.woken));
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
