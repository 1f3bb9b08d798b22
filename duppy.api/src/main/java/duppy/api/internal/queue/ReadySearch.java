package duppy.api.internal.queue;

import duppy.api.Execution;
import java.util.Comparator;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Finds jobs among the levels of every partition. The caller holds the ready queue's lock. */
record ReadySearch(Partitions partitions) {
  static final long ALL_RANKS = -1L;
  static final Comparator<Job> BY_AGE = Comparator.comparingLong(job -> job.order);
  static final Comparator<Job> BY_RANK =
      Comparator.<Job>comparingInt(job -> job.level.rank).thenComparing(BY_AGE);

  /** Returns the job of the lowest rank, and then the oldest, that {@code worker} accepts. */
  @Nullable Job best(int worker, long threadedRanks) {
    Job best = null;
    for (Partition partition : partitions.all()) {
      if (partition.isServedBy(worker)) {
        best = better(best, partition, Execution.DIRECT, partition.directRanks);
        best = better(best, partition, Execution.THREADED, partition.threadedRanks & threadedRanks);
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
    Job first = partition.level(execution, rank).oldest(Among.ALL_JOBS);
    if (best == null || first == null) {
      return best == null ? first : best;
    }
    boolean wins = rank != best.level.rank ? rank < best.level.rank : first.order < best.order;
    return wins ? first : best;
  }

  /**
   * Returns the first in {@code order} of the oldest jobs of the levels whose ranks are in the
   * bitmaps. It leaves out jobs that became ready after {@code readyBefore}, and allocates nothing.
   */
  @Nullable Job first(
      Comparator<Job> order,
      Among among,
      int worker,
      long direct,
      long threaded,
      long readyBefore) {
    Job first = null;
    for (Partition partition : partitions.all()) {
      for (int pass = 0; pass < 2 && partition.isServedBy(worker); pass++) {
        Execution execution = pass == 0 ? Execution.DIRECT : Execution.THREADED;
        long ranks =
            pass == 0 ? partition.directRanks & direct : partition.threadedRanks & threaded;
        for (; ranks != 0; ranks &= ranks - 1) {
          Job job = partition.level(execution, Long.numberOfTrailingZeros(ranks)).oldest(among);
          if (job != null
              && job.order < readyBefore
              && (first == null || order.compare(job, first) < 0)) {
            first = job;
          }
        }
      }
    }
    return first;
  }

  /** Fills {@code found} with each level's oldest woken threads, the least urgent levels first. */
  int wokenThreads(long readyBefore, ThreadJob[] found) {
    int count = 0;
    for (int rank = PriorityLevel.RANKS - 1; rank >= 0; rank--) {
      for (Partition partition : partitions.all()) {
        for (int pass = 0; pass < 2; pass++) {
          Execution execution = pass == 0 ? Execution.DIRECT : Execution.THREADED;
          Job job = partition.level(execution, rank).oldest(Among.WOKEN_THREADS);
          for (; job != null && job.order < readyBefore && count < found.length; job = job.next) {
            found[count++] = (ThreadJob) job;
          }
        }
      }
    }
    return count;
  }

  boolean anyMatch(Predicate<Job> wanted) {
    for (Partition partition : partitions.all()) {
      long ranks = partition.directRanks | partition.threadedRanks;
      for (; ranks != 0; ranks &= ranks - 1) {
        int rank = Long.numberOfTrailingZeros(ranks);
        if (partition.level(Execution.DIRECT, rank).anyMatch(wanted)
            || partition.level(Execution.THREADED, rank).anyMatch(wanted)) {
          return true;
        }
      }
    }
    return false;
  }
}
