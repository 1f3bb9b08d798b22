package duppy.api.internal.monitor;

import duppy.api.Execution;
import duppy.api.Snapshot;
import duppy.api.internal.platform.Platform;
import duppy.api.internal.queue.BandAccount;
import duppy.api.internal.queue.BandLimits;
import duppy.api.internal.queue.Job;
import duppy.api.internal.queue.LatenessSampler;
import duppy.api.internal.queue.Partition;
import duppy.api.internal.queue.Partitions;
import duppy.api.internal.queue.PriorityLevel;
import duppy.api.internal.queue.ReadyQueue;
import duppy.api.internal.queue.ThreadJob;
import duppy.api.internal.runtime.Admission;
import duppy.api.internal.runtime.Failures;
import duppy.api.internal.runtime.RunState;
import duppy.api.internal.runtime.Runner;
import duppy.api.internal.runtime.ThreadRegistry;
import duppy.api.internal.runtime.Waiting;
import duppy.api.internal.runtime.Worker;
import duppy.api.internal.runtime.Workers;
import duppy.api.internal.support.Nanos;
import duppy.api.internal.sync.Synchronizers;
import duppy.api.internal.task.OneShot;
import duppy.api.internal.task.UserThreads;
import duppy.api.internal.timer.Timers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Makes snapshots and dumps by walking the queues, so that tasks pay nothing to be counted. */
public record Inspector(
    Platform platform,
    RunState state,
    String engine,
    Partitions partitions,
    ReadyQueue ready,
    Timers timers,
    Workers workers,
    ThreadRegistry threads,
    UserThreads userThreads,
    Admission admission,
    Failures failures,
    LatenessSampler lateness,
    Synchronizers synchronizers) {
  private record Figures(
      String pool,
      String engine,
      int workers,
      List<Integer> threadsPerWorker,
      int slots,
      int slotsInUse,
      long failures,
      List<Count> counts,
      List<BandCount> bands,
      SortedMap<Integer, Lateness> lateness)
      implements Snapshot {}

  public Snapshot snapshot() {
    List<Snapshot.Count> counts = counts();
    return new Figures(
        partitions.poolName(),
        engine,
        workers.all().length,
        userThreads.perWorker(),
        ready.slots(),
        ready.slotsInUse(),
        failures.count(),
        counts,
        partitions.bands.all().stream().map(band -> countOf(band, counts)).toList(),
        lateness.byRank());
  }

  public String dump() {
    Dump dump = new Dump(snapshot(), threads.describe(_ -> true));
    forEachWaiting(dump::addWaiting);
    return dump.finish(synchronizers.describeMutexes());
  }

  private void forEachWaiting(BiConsumer<Job, Supplier<Waiting>> visitor) {
    admission.registered().forEach(work -> work.forEachWaiting(visitor));
    long now = platform.nowNanos();
    timers.forEach((timer, deadline) -> {
      if (timer instanceof Job job) {
        visitor.accept(
            job,
            () ->
                new Waiting(
                    "timer",
                    null,
                    "is due in " + Duration.ofMillis((deadline - now) / Nanos.MILLI),
                    List.of()));
      }
    });
  }

  private List<Snapshot.Count> counts() {
    long[] queued = new long[PriorityLevel.KINDS];
    long[] waiting = new long[PriorityLevel.KINDS];
    long[] running = new long[PriorityLevel.KINDS];
    Consumer<Job> countQueued =
        job -> {
          // An Immediate job that will run empty stays in its queue until the next batch.
          if (!(job instanceof OneShot task && task.isCancelled())
              && !(job instanceof ThreadJob thread && !thread.isPending())) {
            queued[indexOf(job.level)]++;
          }
        };
    for (Partition partition : partitions.all()) {
      partition.unclaimed.forEach(countQueued);
      partition.levels().forEach(level -> queued[indexOf(level)] += ready.size(level));
    }
    for (Worker worker : workers.all()) {
      worker.forEachReady(countQueued);
    }
    forEachWaiting((job, _) -> waiting[indexOf(job.level)]++);
    for (Runner runner : threads.runners()) {
      Job job = runner.running();
      if (job != null && runner.role != Platform.Role.USER) {
        running[indexOf(job.level)]++;
      }
    }
    List<Snapshot.Count> counts = new ArrayList<>();
    for (Execution execution : Execution.values()) {
      for (int rank = 0; rank < PriorityLevel.RANKS; rank++) {
        int index = PriorityLevel.indexOf(execution, rank);
        if (queued[index] + waiting[index] + running[index] > 0) {
          counts.add(
              new Snapshot.Count(execution, rank, queued[index], waiting[index], running[index]));
        }
      }
    }
    return List.copyOf(counts);
  }

  private Snapshot.BandCount countOf(BandAccount band, List<Snapshot.Count> counts) {
    BandLimits limits = band.limits;
    List<Snapshot.Count> own =
        counts.stream().filter(count -> (limits.ranks() & 1L << count.rank()) != 0).toList();
    long ready = own.stream().mapToLong(Snapshot.Count::ready).sum();
    long now = platform.nowNanos();
    return new Snapshot.BandCount(
        limits.from(),
        limits.to(),
        ready,
        own.stream().mapToLong(Snapshot.Count::running).sum(),
        // A stop drops work without counting it out.
        state.isClosed() ? 0 : band.pending.get(),
        band.refused.sum(),
        ready == 0 ? 0 : band.oldestWaitNanos(partitions, now),
        band.time.recentShare(now));
  }

  private static int indexOf(PriorityLevel level) {
    return PriorityLevel.indexOf(level.execution, level.rank);
  }
}
