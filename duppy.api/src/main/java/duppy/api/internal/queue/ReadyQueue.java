package duppy.api.internal.queue;

import duppy.api.Execution;
import duppy.api.internal.support.SpinLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The ready Direct and Threaded jobs of the whole pool, lowest rank and then oldest first, and the
 * blocking budget. One lock covers both, so a Threaded job and its slot are taken in one step.
 */
@SuppressWarnings("NonAtomicVolatileUpdate") // Every update is under the lock.
public final class ReadyQueue {
  private final SpinLock lock = new SpinLock();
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
    this.slots = slots;
    this.budgeted = budgeted;
  }

  /** Adds a job, last or {@code first} in its rank. Returns false if it must wait for a slot. */
  public boolean add(Job job, boolean first) {
    PriorityLevel level = job.level;
    lock.lock();
    try {
      if (first) {
        level.addFirst(job);
      } else {
        job.order = added++;
        level.addLast(job);
      }
      return level.execution == Execution.DIRECT || hasFreeSlot();
    } finally {
      // The caller is user code, whose stack may overflow at any call.
      lock.unlock();
    }
  }

  /** Takes the best job that {@code worker} accepts, with a slot if it needs one. */
  public @Nullable Job take(int worker) {
    lock.lock();
    Job job = best(worker, hasFreeSlot());
    if (job != null) {
      job.level.remove(job);
      if (needsSlot(job)) {
        slotsInUse = slotsInUse + 1;
      }
    }
    lock.unlock();
    return job;
  }

  /**
   * For the holder of a slot: takes the job that {@code worker} would take next if that slot were
   * free, provided that it is Threaded. This spares a trip through the worker and keeps the order.
   */
  public @Nullable Job takeKeepingSlot(int worker) {
    lock.lock();
    Job job = slotsInUse <= slots ? best(worker, true) : null;
    if (job != null && needsSlot(job)) {
      job.level.remove(job);
    } else {
      job = null;
    }
    lock.unlock();
    return job;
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
    job.level.addFirst(job);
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
    // No partition refuses a worker this high.
    Job job = best(Integer.MAX_VALUE, true);
    if (job != null) {
      job.level.remove(job);
    }
    lock.unlock();
    return job;
  }

  private boolean hasFreeSlot() {
    return !budgeted || (slotsInUse < slots && !outOfThreads);
  }

  private @Nullable Job best(int worker, boolean includeThreaded) {
    Job best = null;
    for (Partition partition : partitions.all()) {
      if (partition.isServedBy(worker)) {
        best = better(best, partition, Execution.DIRECT, partition.directRanks);
        if (includeThreaded) {
          best = better(best, partition, Execution.THREADED, partition.threadedRanks);
        }
      }
    }
    return best;
  }

  private static @Nullable Job better(
      @Nullable Job best, Partition partition, Execution execution, long ranks) {
    if (ranks == 0) {
      return best;
    }
    int rank = Long.numberOfTrailingZeros(ranks);
    Job first = partition.level(execution, rank).head;
    if (best == null || first == null) {
      return best == null ? first : best;
    }
    boolean wins = rank != best.level.rank ? rank < best.level.rank : first.order < best.order;
    return wins ? first : best;
  }
}
