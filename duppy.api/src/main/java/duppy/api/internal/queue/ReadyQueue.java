package duppy.api.internal.queue;

import duppy.api.Execution;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The order of the ready Direct and Threaded jobs of the whole pool. The caller guards it, and says
 * by two bitmaps which ranks of each class a search may consider. No search allocates.
 */
public final class ReadyQueue {
  public static final long ALL_RANKS = -1L;

  /** No partition refuses a worker this high. */
  public static final int ANY_WORKER = Partitions.MOST_WORKERS;

  private final Partitions partitions;
  private long added;

  public ReadyQueue(Partitions partitions) {
    this.partitions = partitions;
  }

  /** Adds a job, last or {@code first} in its lane. */
  public void add(Job job, boolean first) {
    if (!first) {
      job.order = added++;
    }
    job.level.add(job, first);
  }

  public boolean contains(Job job) {
    return job.previous != null;
  }

  public void remove(Job job) {
    job.level.remove(job);
  }

  /** Returns a number above the {@code order} of every job so far, and of no later one. */
  public long mark() {
    return added;
  }

  /** Returns the ranks that have a job for {@code worker}. Without the lock it is a hint. */
  public long ranks(int worker, long direct, long threaded) {
    long ranks = 0;
    for (Partition partition : partitions.all()) {
      if (partition.isServedBy(worker)) {
        ranks |= (partition.directRanks & direct) | (partition.threadedRanks & threaded);
      }
    }
    return ranks;
  }

  /** Returns the job that goes next: of the lowest rank, and then as its level says. */
  public @Nullable Job first(int worker, long direct, long threaded, boolean tasksToo) {
    Job best = null;
    for (Partition partition : partitions.all()) {
      if (partition.isServedBy(worker)) {
        best = better(best, partition, Execution.DIRECT, partition.directRanks & direct, tasksToo);
        best =
            better(
                best, partition, Execution.THREADED, partition.threadedRanks & threaded, tasksToo);
      }
    }
    return best;
  }

  private static @Nullable Job better(
      @Nullable Job best, Partition partition, Execution execution, long ranks, boolean tasksToo) {
    for (; ranks != 0; ranks &= ranks - 1) {
      int rank = Long.numberOfTrailingZeros(ranks);
      Job first = partition.level(execution, rank).first(tasksToo);
      if (first != null) {
        return best == null || rank < best.level.rank
            ? first
            : rank == best.level.rank ? PriorityLevel.older(best, first) : best;
      }
    }
    return best;
  }

  /** Returns the oldest job of a set of lanes, leaving out the lane that {@code skipped} heads. */
  public @Nullable Job oldest(
      int worker, long direct, long threaded, int lanes, @Nullable Job skipped) {
    Job oldest = null;
    for (Partition partition : partitions.all()) {
      for (PriorityLevel level = partition.after(null, worker, direct, threaded);
          level != null;
          level = partition.after(level, worker, direct, threaded)) {
        oldest = PriorityLevel.older(oldest, level.oldest(lanes, skipped));
      }
    }
    return oldest;
  }

  /** Returns the stretch whose thread ran last. */
  public @Nullable ThreadJob ranLatest(int worker, long direct, long threaded) {
    ThreadJob latest = null;
    for (Partition partition : partitions.all()) {
      for (PriorityLevel level = partition.after(null, worker, direct, threaded);
          level != null;
          level = partition.after(level, worker, direct, threaded)) {
        latest = level.ranLatest(latest);
      }
    }
    return latest;
  }

  public boolean anyMatch(Predicate<Job> wanted) {
    return Stream.of(partitions.all())
        .flatMap(partition -> partition.levels().stream())
        .anyMatch(level -> level.size > 0 && level.anyMatch(wanted));
  }
}
