package duppy.api.internal.queue;

import duppy.api.Execution;
import duppy.api.internal.support.Nanos;
import java.util.List;
import java.util.concurrent.atomic.AtomicLongFieldUpdater;
import org.jspecify.annotations.Nullable;

/** The ready jobs that one set of workers accepts, so that nobody scans past a refused job. */
public final class Partition {
  private static final AtomicLongFieldUpdater<Partition> DIRECT_RANKS =
      AtomicLongFieldUpdater.newUpdater(Partition.class, "directRanks");
  private static final AtomicLongFieldUpdater<Partition> THREADED_RANKS =
      AtomicLongFieldUpdater.newUpdater(Partition.class, "threadedRanks");

  /** The Immediate jobs that no worker has claimed. */
  public final ImmediateQueue unclaimed = new ImmediateQueue();

  private final long refusingWorkers;
  private final PriorityLevel[] levels = new PriorityLevel[PriorityLevel.KINDS];

  // Bit r is set when rank r has a job. Written under the chooser's lock; read without it as a
  // hint.
  public volatile long directRanks;
  public volatile long threadedRanks;

  Partition(long refusingWorkers, Partitions all) {
    this.refusingWorkers = refusingWorkers;
    for (Execution execution : Execution.values()) {
      for (int rank = 0; rank < PriorityLevel.RANKS; rank++) {
        levels[PriorityLevel.indexOf(execution, rank)] =
            new PriorityLevel(this, execution, rank, all.bandOf(rank));
      }
    }
  }

  public boolean isServedBy(int worker) {
    return worker >= Long.SIZE || (refusingWorkers & 1L << worker) == 0;
  }

  public PriorityLevel level(Execution execution, int rank) {
    return levels[PriorityLevel.indexOf(execution, rank)];
  }

  public List<PriorityLevel> levels() {
    return List.of(levels);
  }

  /** Takes a step, from null on, through the levels of those ranks that have a job for a worker. */
  @Nullable PriorityLevel after(
      @Nullable PriorityLevel visited, int worker, long direct, long threaded) {
    long later = visited == null ? -1L : -2L << visited.rank;
    boolean amongThreaded = visited != null && visited.execution == Execution.THREADED;
    long directLeft = amongThreaded ? 0 : directRanks & direct & later;
    long threadedLeft = threadedRanks & threaded & (amongThreaded ? later : -1L);
    if ((directLeft | threadedLeft) == 0 || !isServedBy(worker)) {
      return null;
    }
    return directLeft != 0
        ? level(Execution.DIRECT, Long.numberOfTrailingZeros(directLeft))
        : level(Execution.THREADED, Long.numberOfTrailingZeros(threadedLeft));
  }

  /** Returns when the oldest Direct or Threaded job of some ranks in a band became ready. */
  long oldestReadyNanos(long bandRanks) {
    long since = Nanos.NEVER;
    for (long ranks = (directRanks | threadedRanks) & bandRanks; ranks != 0; ranks &= ranks - 1) {
      int rank = Long.numberOfTrailingZeros(ranks);
      since = Math.min(since, level(Execution.DIRECT, rank).oldestReadyNanos);
      since = Math.min(since, level(Execution.THREADED, rank).oldestReadyNanos);
    }
    return since;
  }

  /** Notes that {@code level} has become empty, or has ceased to be. */
  void flip(PriorityLevel level) {
    if (level.execution == Execution.DIRECT) {
      DIRECT_RANKS.lazySet(this, directRanks ^ 1L << level.rank);
    } else {
      THREADED_RANKS.lazySet(this, threadedRanks ^ 1L << level.rank);
    }
  }
}
