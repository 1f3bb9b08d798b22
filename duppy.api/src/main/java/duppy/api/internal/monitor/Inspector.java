package duppy.api.internal.monitor;

import duppy.api.Execution;
import duppy.api.Snapshot;
import duppy.api.internal.admission.Waiting;
import duppy.api.internal.band.BandAccount;
import duppy.api.internal.band.BandLimits;
import duppy.api.internal.gate.Gates;
import duppy.api.internal.platform.Platform;
import duppy.api.internal.queue.Job;
import duppy.api.internal.queue.Lane;
import duppy.api.internal.queue.Partition;
import duppy.api.internal.queue.PriorityLevel;
import duppy.api.internal.runner.Runner;
import duppy.api.internal.support.Nanos;
import duppy.api.internal.sync.Synchronizers;
import duppy.api.internal.task.OneShot;
import duppy.api.internal.task.Tasks;
import duppy.api.internal.task.UserThreads;
import duppy.api.internal.worker.Worker;
import duppy.api.internal.worker.Workers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Makes snapshots and dumps by walking the queues, so that tasks pay nothing to be counted. */
public record Inspector(
    Tasks tasks,
    String engine,
    Workers workers,
    UserThreads userThreads,
    Synchronizers synchronizers,
    Gates gates) {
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
      List<GateCount> gates,
      SortedMap<Integer, Lateness> lateness)
      implements Snapshot {}

  public Snapshot snapshot() {
    List<Snapshot.Count> counts = counts();
    List<Snapshot.GateCount> atGates = gates.counts();
    return new Figures(
        tasks.shared().partitions().poolName(),
        engine,
        workers.all().length,
        userThreads.perWorker(),
        tasks.shared().chooser().slots.limit(),
        tasks.shared().chooser().slots.inUse(),
        tasks.failures().count(),
        counts,
        tasks.shared().partitions().bands.stream()
            .map(band -> countOf(band, counts, atGates))
            .toList(),
        atGates,
        tasks.dispatcher().lateness.byRank());
  }

  public String dump() {
    Dump dump = new Dump(snapshot(), workers.threads.describe(_ -> true));
    forEachWaiting(dump::addWaiting);
    return dump.finish(synchronizers.describeMutexes());
  }

  private void forEachWaiting(BiConsumer<Job, Supplier<Waiting>> visitor) {
    tasks.admission().registered().forEach(work -> work.forEachWaiting(visitor));
    long now = tasks.platform().nowNanos();
    tasks
        .shared()
        .timers()
        .forEach((timer, deadline) -> {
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
          if (!(job instanceof OneShot task && task.isCancelled())) {
            queued[indexOf(job.level)]++;
          }
        };
    var _ = tasks.shared().chooser().synchronize();
    for (Partition partition : tasks.shared().partitions().all()) {
      partition.unclaimed.forEach(countQueued);
      partition.levels().forEach(level -> queued[indexOf(level)] += level.readyCount());
    }
    for (Worker worker : workers.all()) {
      worker.forEachReady(countQueued);
    }
    forEachWaiting((job, _) -> waiting[indexOf(job.level)]++);
    for (Runner runner : workers.threads.runners()) {
      Job job = runner.running();
      if (job != null && job.lane() != Lane.GATE && runner.role != Platform.Role.USER) {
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

  private Snapshot.BandCount countOf(
      BandAccount band, List<Snapshot.Count> counts, List<Snapshot.GateCount> atGates) {
    BandLimits limits = band.limits;
    List<Snapshot.Count> own =
        counts.stream().filter(count -> (limits.ranks() & 1L << count.rank()) != 0).toList();
    long ready = own.stream().mapToLong(Snapshot.Count::ready).sum();
    long now = tasks.platform().nowNanos();
    return new Snapshot.BandCount(
        limits.from(),
        limits.to(),
        ready,
        own.stream().mapToLong(Snapshot.Count::running).sum(),
        // A stop drops work without counting it out.
        tasks.state().isClosed() ? 0 : band.pending.get(),
        band.refused.sum()
            + atGates.stream()
                .filter(gate -> gate.from() == limits.from())
                .mapToLong(gate -> gate.refusedFull() + gate.refusedWaitedTooLong())
                .sum(),
        ready == 0 ? 0 : tasks.shared().partitions().oldestWaitNanos(band, now),
        band.time(Execution.DIRECT).recentShare(now)
            + band.time(Execution.THREADED).recentShare(now));
  }

  private static int indexOf(PriorityLevel level) {
    return PriorityLevel.indexOf(level.execution, level.rank);
  }
}
