package duppy.api.internal.queue;

import static duppy.api.internal.queue.ReadySearch.ALL_RANKS;
import static duppy.api.internal.queue.ReadySearch.BY_AGE;
import static duppy.api.internal.queue.ReadySearch.BY_RANK;

import duppy.api.Execution;
import duppy.api.internal.support.SpinLock;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The ready Direct and Threaded jobs of the whole pool, lowest rank and then oldest first, and the
 * blocking budget. One lock covers both, so a Threaded job and its slot are taken in one step.
 */
@SuppressWarnings("NonAtomicVolatileUpdate") // Every update is under the lock.
public final class ReadyQueue {
  /** No partition refuses a worker this high. */
  private static final int ANY_WORKER = Integer.MAX_VALUE;

  private static final Comparator<Job> LEAST_URGENT = ReadySearch.BY_RANK.reversed();

  public final Loans loans = new Loans();
  private final SpinLock lock = new SpinLock();
  private final ReadySearch search;
  private final Partitions partitions;
  private final boolean budgeted;
  private long added;

  // Written under the lock; read without it as hints.
  private volatile long slots;
  private volatile int slotsInUse;
  private volatile boolean outOfThreads;

  /** Without a budget, Threaded jobs take no slot. */
  public ReadyQueue(Partitions partitions, int slots, boolean budgeted) {
    this.partitions = partitions;
    search = new ReadySearch(partitions);
    this.slots = slots;
    this.budgeted = budgeted;
  }

  /** Adds a job, last or {@code first} in its rank. Returns false if it must wait for a slot. */
  public boolean add(Job job, boolean first) {
    PriorityLevel level = job.level;
    lock.lock();
    try {
      if (!first) {
        job.order = added++;
      }
      level.add(job, first);
      return level.execution == Execution.DIRECT || hasFreeSlot();
    } finally {
      // The caller is user code, whose stack may overflow at any call.
      lock.unlock();
    }
  }

  /** Takes the best job that {@code worker} accepts, with a slot if it needs one. */
  public @Nullable Job take(int worker) {
    Loan loan = loans.due();
    lock.lock();
    Job best = search.best(worker, hasFreeSlot());
    Job borrower = borrower(loan, best, worker, hasFreeSlot());
    Job job = borrower != null ? borrower : best;
    if (job != null) {
      loans.noteTake(borrower != null ? loan : null);
      takeWithSlot(job);
    }
    lock.unlock();
    return job;
  }

  /**
   * For the holder of a slot: takes the job that {@code worker} would take next if that slot were
   * free, provided that it is Threaded. This spares a trip through the worker and keeps the order.
   */
  public @Nullable Job takeKeepingSlot(int worker) {
    Loan loan = loans.due();
    lock.lock();
    Job best = slotsInUse <= slots ? search.best(worker, true) : null;
    Job borrower = borrower(loan, best, worker, true);
    Job job = borrower != null ? borrower : best;
    if (job != null && needsSlot(job)) {
      loans.noteTake(borrower != null ? loan : null);
      job.level.remove(job);
    } else {
      job = null;
    }
    lock.unlock();
    return job;
  }

  /** Takes the best ranked thread, or the {@code oldest}, with a slot if it needs one. */
  public @Nullable Job takeThread(int worker, boolean oldest) {
    Comparator<Job> order = oldest ? BY_AGE : BY_RANK;
    lock.lock();
    long threaded = hasFreeSlot() ? ALL_RANKS : 0;
    Job job = search.first(order, Among.THREADS, worker, ALL_RANKS, threaded, added);
    if (job != null) {
      takeWithSlot(job);
    }
    lock.unlock();
    return job;
  }

  /** Takes the best job, or the {@code oldest}, that waits for a slot, and no slot. */
  public @Nullable Job takeWithoutSlot(Among among, boolean oldest) {
    Comparator<Job> order = oldest ? BY_AGE : BY_RANK;
    lock.lock();
    long threaded = hasFreeSlot() ? 0 : ALL_RANKS;
    Job job = search.first(order, among, ANY_WORKER, 0, threaded, added);
    if (job != null) {
      job.level.remove(job);
    }
    lock.unlock();
    return job;
  }

  /** Returns a number above the {@code order} of every job so far, and of no later one. */
  public long mark() {
    lock.lock();
    long mark = added;
    lock.unlock();
    return mark;
  }

  /** Returns the urgency of the least urgent job that was ready at a {@link #mark}, or 0. */
  public int leastUrgent(Among among, long mark) {
    lock.lock();
    Job job = search.first(LEAST_URGENT, among, ANY_WORKER, ALL_RANKS, ALL_RANKS, mark);
    int urgency = job == null ? 0 : job.level.urgency;
    lock.unlock();
    return urgency;
  }

  /** Returns {@code most} at most of the woken threads that were ready at a {@link #mark}. */
  public List<ThreadJob> wokenThreads(long mark, int most) {
    ThreadJob[] found = new ThreadJob[most];
    lock.lock();
    int count = search.wokenThreads(mark, found);
    lock.unlock();
    return Arrays.asList(found).subList(0, count);
  }

  public boolean needsSlot(Job job) {
    return budgeted && job.level.execution == Execution.THREADED;
  }

  public void returnSlot() {
    lock.lock();
    slotsInUse = slotsInUse - 1;
    outOfThreads = false;
    lock.unlock();
  }

  /** Undoes a take for which no thread could be made, and gives out no slot for now. */
  public void putBack(Job job) {
    lock.lock();
    job.level.add(job, true);
    outOfThreads = true;
    slotsInUse = slotsInUse - 1;
    lock.unlock();
  }

  /** Gives out slots again after a {@link #putBack}, and returns whether that was needed. */
  public boolean retryThreads() {
    lock.lock();
    boolean wasOut = outOfThreads;
    outOfThreads = false;
    lock.unlock();
    return wasOut;
  }

  public void changeSlots(int change) {
    lock.lock();
    slots = slots + change;
    lock.unlock();
  }

  public int slots() {
    return (int) Math.min(slots, Integer.MAX_VALUE);
  }

  public int slotsInUse() {
    return slotsInUse;
  }

  /** Reads in the opposite order to the writes of {@link #putBack}, so it misses none. */
  public boolean isBudgetAtRest() {
    return slotsInUse == 0 && !outOfThreads;
  }

  /** Removes a job whose level no longer changes, and returns whether it was here. */
  public boolean remove(Job job) {
    PriorityLevel level = job.level;
    if (level.execution == Execution.IMMEDIATE) {
      return false;
    }
    lock.lock();
    try {
      boolean present = level.contains(job);
      if (present) {
        level.remove(job);
      }
      return present;
    } finally {
      lock.unlock();
    }
  }

  /** A hint, unless {@link #synchronize} came first. */
  public boolean hasTakeable(Partition partition) {
    return partition.directRanks != 0 || (partition.threadedRanks != 0 && hasFreeSlot());
  }

  /** A hint of the best rank among the jobs that {@code worker} could take now, or 64. */
  public int bestRank(int worker) {
    long ranks = 0;
    for (Partition partition : partitions.all()) {
      if (partition.isServedBy(worker)) {
        long threaded = partition.threadedRanks;
        ranks |= partition.directRanks | (threaded != 0 && hasFreeSlot() ? threaded : 0);
      }
    }
    return Long.numberOfTrailingZeros(ranks);
  }

  /**
   * Orders the caller with every change: it sees those before, and whoever makes a later one sees
   * what the caller wrote, such as that it is going to sleep.
   */
  public void synchronize() {
    lock.lock();
    lock.unlock();
  }

  public boolean isStarvedOfSlots() {
    for (Partition partition : partitions.all()) {
      if (partition.threadedRanks != 0 && !hasFreeSlot()) {
        return true;
      }
    }
    return false;
  }

  public int size(PriorityLevel level) {
    lock.lock();
    int size = level.size;
    lock.unlock();
    return size;
  }

  /** Removes every job, whatever the budget. */
  public void clear(Consumer<Job> removed) {
    for (Job job = takeAny(); job != null; job = takeAny()) {
      removed.accept(job);
    }
  }

  private @Nullable Job takeAny() {
    lock.lock();
    Job job = search.best(ANY_WORKER, true);
    if (job != null) {
      job.level.remove(job);
    }
    lock.unlock();
    return job;
  }

  private boolean hasFreeSlot() {
    return !budgeted || (slotsInUse < slots && !outOfThreads);
  }

  private void takeWithSlot(Job job) {
    job.level.remove(job);
    if (needsSlot(job)) {
      slotsInUse = slotsInUse + 1;
    }
  }

  /** Returns the job that goes ahead of {@code best} on a loan, if there is one. */
  private @Nullable Job borrower(
      @Nullable Loan loan, @Nullable Job best, int worker, boolean includeThreaded) {
    if (loan == null || best == null || best.level.urgency < loan.urgency()) {
      return null;
    }
    long ranks = loan.borrowingRanks();
    return search.first(
        BY_AGE, loan.among(), worker, ranks, includeThreaded ? ranks : 0, loan.readyBefore());
  }
}
