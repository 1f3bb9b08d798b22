package duppy.api.internal.admission;

import duppy.api.Execution;
import duppy.api.internal.band.BandAccount;
import duppy.api.internal.band.SlotCount;
import duppy.api.internal.queue.Job;
import duppy.api.internal.queue.ReadyQueue;
import duppy.api.internal.support.Nanos;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The blocking budget, and the bands' caps on it. It is changed under the chooser's lock, so a
 * Threaded job and its slot are taken in one step. The public methods are hints that need no lock.
 */
@SuppressWarnings("NonAtomicVolatileUpdate")
public final class Slots {
  /** Slots are meant for long work, so only those that stand still this long count as stuck. */
  static final long STUCK_NANOS = 500 * Nanos.MILLI;

  final SlotCount budget;
  private final BandAccount[] bands;
  private final boolean budgeted;

  /** The ranks of the bands that hold all the slots they may. */
  private volatile long cappedRanks;

  /** Set while the system has no thread to give. */
  volatile boolean outOfThreads;

  Slots(List<BandAccount> bands, int limit, boolean budgeted) {
    this.bands = bands.toArray(BandAccount[]::new);
    this.budgeted = budgeted;
    budget = new SlotCount(limit);
  }

  /** Without a budget, Threaded jobs take no slot. */
  public boolean areNeededBy(Job job) {
    return budgeted && job.level.execution == Execution.THREADED;
  }

  public int limit() {
    return (int) Math.min(budget.limit, Integer.MAX_VALUE);
  }

  public int inUse() {
    return budget.inUse;
  }

  /** Reads in the opposite order to the writes of a put-back, so it misses none. */
  public boolean areAtRest() {
    return budget.inUse == 0 && !outOfThreads;
  }

  boolean hasFree() {
    return !budgeted || (!budget.isFull() && !outOfThreads);
  }

  /** Returns the bitmap of the ranks whose Threaded jobs can have a slot now. */
  long openRanks() {
    return hasFree() ? ~cappedRanks : 0;
  }

  public boolean isOpenTo(int rank) {
    return (openRanks() & 1L << rank) != 0;
  }

  /** Returns the ranks that could use a slot which a job of {@code band} gave up. */
  long ranksOpenedBy(@Nullable BandAccount band) {
    return ~cappedRanks | (band == null ? 0 : band.limits.ranks());
  }

  /** Returns the ranks of which a stretch, or else a task, may take a slot past a stuck limit. */
  long ranksPastStuckLimits(boolean forTask, long nowNanos) {
    long ranks = outOfThreads || !givesWay(budget, forTask, nowNanos) ? 0 : ReadyQueue.ALL_RANKS;
    for (BandAccount band : bands) {
      ranks &= givesWay(band.slots, forTask, nowNanos) ? ranks : ~band.limits.ranks();
    }
    return ranks;
  }

  private static boolean givesWay(SlotCount count, boolean forTask, long nowNanos) {
    return !count.isFull()
        || (!count.changedHands
            && nowNanos - count.unchangedSinceNanos >= STUCK_NANOS
            && (!forTask || count.ofTasks < count.limit));
  }

  /** Notes which limits have stood still. */
  void observe(long nowNanos) {
    observe(budget, nowNanos);
    for (BandAccount band : bands) {
      observe(band.slots, nowNanos);
    }
  }

  private static void observe(SlotCount count, long nowNanos) {
    if (count.changedHands) {
      count.changedHands = false;
      count.unchangedSinceNanos = nowNanos;
    }
  }

  /** Returns the ranks whose jobs could have the slot that the caller keeps. */
  long ranksOpenToKeptSlot() {
    return budget.inUse > budget.limit ? 0 : ~cappedRanks;
  }

  /** Counts a job into the budget and its band, or with a {@code change} of -1 out of them. */
  void count(@Nullable BandAccount band, boolean isTask, int change) {
    budget.inUse += change;
    countInKeptSlot(band, isTask, change);
  }

  /** As {@link #count}, for a job whose thread keeps its slot of the budget from job to job. */
  void countInKeptSlot(@Nullable BandAccount band, boolean isTask, int change) {
    budget.ofTasks += isTask ? change : 0;
    budget.changedHands |= change > 0 && budget.inUse <= budget.limit;
    if (band != null) {
      band.slots.ofTasks += isTask ? change : 0;
      band.slots.changedHands |= change > 0 && !band.slots.isFull();
      band.slots.inUse += change;
      long ranks = band.limits.ranks();
      cappedRanks = band.slots.isFull() ? cappedRanks | ranks : cappedRanks & ~ranks;
    }
  }
}
