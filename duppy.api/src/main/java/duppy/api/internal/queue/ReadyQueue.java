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
import java.util.function.Predicate;
import java.util.function.Supplier;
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
  private final Bands bands;
  private final boolean budgeted;
  private long added;

  // Written under the lock; read without it as hints.
  private volatile long slots;
  private volatile int slotsInUse;
  private volatile boolean outOfThreads;

  /** Without a budget, Threaded jobs take no slot. */
  public ReadyQueue(Partitions partitions, int slots, boolean budgeted) {
    this.partitions = partitions;
    bands = partitions.bands;
    search = new ReadySearch(partitions);
    this.slots = slots;
    this.budgeted = budgeted;
  }

  /** Adds a job, last or {@code first} in its rank. Returns false if it must wait for a slot. */
  public boolean add(Job job, boolean first) {
    PriorityLevel level = job.level;
    lock.lock();
    try {
      boolean takeable =
          level.execution == Execution.DIRECT || (takeableThreadedRanks() & 1L << level.rank) != 0;
      if (!first) {
        job.order = added++;
      }
      level.add(job, first);
      return takeable;
    } finally {
      // The caller is user code, whose stack may overflow at any call, even this one.
      try {
        lock.unlock();
      } catch (StackOverflowError full) {
        lock.held = 0;
      }
    }
  }

  /** Takes the best job that {@code worker} accepts, with a slot if it needs one. */
  public @Nullable Job take(int worker) {
    return take(worker, false);
  }

  /**
   * For the holder of a slot: takes the job that {@code worker} would take next if that slot were
   * free, provided that it is Threaded. This spares a trip through the worker and keeps the order.
   */
  public @Nullable Job takeKeepingSlot(int worker) {
    return take(worker, true);
  }

  private @Nullable Job take(int worker, boolean keepingSlot) {
    Loan loan = loans.due();
    long now = bands.nowNanos();
    lock.lock();
    long threaded = keepingSlot ? ~bands.cappedRanks() : takeableThreadedRanks();
    Job job = keepingSlot && slotsInUse > slots ? null : search.best(worker, threaded);
    if (job != null && (loan != null || bands.haveShares())) {
      job = aheadOf(job, loan, worker, threaded, now, keepingSlot);
    } else if (job != null && (!keepingSlot || needsSlot(job))) {
      loans.noteTake(job, null);
    } else {
      job = null;
    }
    if (job != null) {
      takeOut(job, !keepingSlot);
    }
    lock.unlock();
    return job;
  }

  /** A band that is owed its share goes first, then a job with a loan, and then the best. */
  private @Nullable Job aheadOf(
      Job best, @Nullable Loan loan, int worker, long threaded, long now, boolean keepingSlot) {
    Job owed = bands.owed(search, best, worker, threaded, now);
    Job borrower = owed == null ? borrower(loan, best, worker, threaded) : null;
    Job job = owed != null ? owed : borrower != null ? borrower : best;
    if (keepingSlot && !needsSlot(job)) {
      return null;
    }
    bands.noteTake(best, owed, now);
    loans.noteTake(job, borrower != null ? loan : null);
    return job;
  }

  /** Takes the best ranked thread, or the {@code oldest}, with a slot if it needs one. */
  public @Nullable Job takeThread(int worker, boolean oldest) {
    Comparator<Job> order = oldest ? BY_AGE : BY_RANK;
    lock.lock();
    long threaded = takeableThreadedRanks();
    Job job = search.first(order, Among.THREADS, worker, ALL_RANKS, threaded, added);
    if (job != null) {
      takeOut(job, true);
    }
    lock.unlock();
    return job;
  }

  /**
   * Takes the best job, or the {@code oldest}, of {@code ranks} that waits for a slot, and no slot.
   */
  public @Nullable Job takeWithoutSlot(Among among, long ranks, boolean oldest) {
    Comparator<Job> order = oldest ? BY_AGE : BY_RANK;
    lock.lock();
    long threaded = ranks & ~takeableThreadedRanks();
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

  /** Returns whether a Direct job of {@code rank} that was ready at a {@link #mark} still is. */
  public boolean hasDirectBefore(int rank, long mark) {
    lock.lock();
    Job job = search.first(BY_AGE, Among.ALL_JOBS, ANY_WORKER, 1L << rank, 0, mark);
    lock.unlock();
    return job != null;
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

  /** For the holder of a slot, whose job of {@code band} has ended. The slot is still held. */
  public void leaveBand(BandAccount band) {
    lock.lock();
    bands.changeSlotsInUse(band, -1);
    lock.unlock();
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
    bands.changeSlotsInUse(job.level.band, -1);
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

  /** Removes a job, and returns whether it was here. */
  public boolean remove(Job job) {
    if (job.level.execution == Execution.IMMEDIATE) {
      return false;
    }
    lock.lock();
    try {
      boolean present = job.level.contains(job);
      if (present) {
        job.level.remove(job);
      }
      return present;
    } finally {
      try {
        lock.unlock();
      } catch (StackOverflowError full) {
        lock.held = 0;
      }
    }
  }

  /**
   * If the job is here, moves it to the back of another level of its class and partition, and
   * returns true. {@code target} is asked under the lock, so of two moves the later one holds.
   */
  public boolean move(Job job, Supplier<PriorityLevel> target, long nowNanos) {
    lock.lock();
    try {
      PriorityLevel from = job.level;
      PriorityLevel to = from.contains(job) ? target.get() : from;
      if (!to.equals(from)) {
        from.remove(job);
        job.level = to;
        job.order = added++;
        // Its wait until now was at another rank, and says nothing of this one's.
        job.readyStamp = LatenessSampler.rounded(nowNanos);
        to.add(job, false);
      }
      return !to.equals(from);
    } finally {
      lock.unlock();
    }
  }

  /** A hint, unless {@link #synchronize} came first. */
  public boolean hasTakeable(Partition partition) {
    return partition.directRanks != 0
        || (partition.threadedRanks != 0
            && (partition.threadedRanks & takeableThreadedRanks()) != 0);
  }

  /** A hint of the best rank among the jobs that {@code worker} could take now, or 64. */
  public int bestRank(int worker) {
    long ranks = 0;
    for (Partition partition : partitions.all()) {
      if (partition.isServedBy(worker)) {
        long threaded = partition.threadedRanks;
        ranks |= partition.directRanks | (threaded != 0 ? threaded & takeableThreadedRanks() : 0);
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

  /** Returns the bitmap of the ranks that have a job which waits for the budget or for its band. */
  public long ranksWaitingForSlots() {
    long ranks = 0;
    for (Partition partition : partitions.all()) {
      ranks |= partition.threadedRanks;
    }
    return ranks == 0 ? 0 : ranks & ~takeableThreadedRanks();
  }

  /** A hint of whether a more urgent job would get the slot that one of {@code level} holds. */
  public boolean isSlotWanted(PriorityLevel level) {
    long ownBand = level.band == null ? 0 : level.band.limits.ranks();
    long moreUrgent = (1L << level.rank) - 1;
    return (ranksWaitingForSlots() & moreUrgent & (~bands.cappedRanks() | ownBand)) != 0;
  }

  public int size(PriorityLevel level) {
    lock.lock();
    int size = level.size;
    lock.unlock();
    return size;
  }

  /** {@code wanted} is asked under the lock, so it must be quick. */
  public boolean anyMatch(Predicate<Job> wanted) {
    lock.lock();
    try {
      return search.anyMatch(wanted);
    } finally {
      lock.unlock();
    }
  }

  /** Removes every job, whatever the budget. */
  public void clear(Consumer<Job> removed) {
    for (Job job = takeAny(); job != null; job = takeAny()) {
      removed.accept(job);
    }
  }

  private @Nullable Job takeAny() {
    lock.lock();
    Job job = search.best(ANY_WORKER, ALL_RANKS);
    if (job != null) {
      job.level.remove(job);
    }
    lock.unlock();
    return job;
  }

  private boolean hasFreeSlot() {
    return !budgeted || (slotsInUse < slots && !outOfThreads);
  }

  /** Returns the bitmap of the ranks whose Threaded jobs can have a slot now. */
  private long takeableThreadedRanks() {
    return hasFreeSlot() ? ~bands.cappedRanks() : 0;
  }

  private void takeOut(Job job, boolean withNewSlot) {
    job.level.remove(job);
    if (needsSlot(job)) {
      if (withNewSlot) {
        slotsInUse = slotsInUse + 1;
      }
      bands.changeSlotsInUse(job.level.band, 1);
    }
  }

  /** Returns the job that goes ahead of {@code best} on a loan, if there is one. */
  private @Nullable Job borrower(@Nullable Loan loan, Job best, int worker, long threadedRanks) {
    if (loan == null || best.level.urgency < loan.urgency()) {
      return null;
    }
    long ranks = loan.borrowingRanks();
    return search.first(
        BY_AGE, loan.among(), worker, ranks, ranks & threadedRanks, loan.readyBefore());
  }
}
