package duppy.api.internal.monitor;

import duppy.api.Execution;
import duppy.api.Snapshot;
import duppy.api.internal.engine.Core;
import duppy.api.internal.engine.Party;
import duppy.api.internal.ready.Job;
import duppy.api.internal.ready.Lane;
import duppy.api.internal.ready.Route;
import duppy.api.internal.task.OneShot;
import duppy.api.internal.thread.Host;
import duppy.api.internal.thread.Seat;
import duppy.api.internal.worker.Worker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.function.Consumer;

/** A snapshot, made by walking the queues, so that tasks pay nothing to be counted. */
public record Survey(
    String pool,
    String engine,
    int workers,
    List<Integer> threadsPerWorker,
    int slots,
    int slotsInUse,
    long failures,
    List<Count> counts,
    SortedMap<Integer, Lateness> lateness)
    implements Snapshot {

  public static Snapshot of(Core core) {
    return new Survey(
        core.settings.poolName(),
        core.strands.label(),
        core.workers.all().length,
        core.userThreads.perWorker(),
        core.ranked.slots(),
        core.ranked.slotsInUse(),
        core.failures.count(),
        count(core),
        core.lateness.byRank());
  }

  static void forEachWaiting(Core core, Party.Census census) {
    core.admission.parties().forEach(party -> party.describe(census));
    long now = core.host.nowNanos();
    core.timers.forEach((alarm, deadline) -> {
      if (alarm instanceof Job job) {
        census.waiting(job, () -> "timer is due in " + roughly(deadline - now));
      }
    });
  }

  private static Duration roughly(long nanos) {
    return Duration.ofMillis(Duration.ofNanos(nanos).toMillis());
  }

  private static List<Count> count(Core core) {
    Tally ready = new Tally();
    Tally waiting = new Tally();
    Tally running = new Tally();
    Consumer<Job> countReady =
        job -> {
          // A cancelled Immediate task stays in its inbox until the next batch.
          if (!(job instanceof OneShot task && task.isCancelled())) {
            ready.add(job.route, 1);
          }
        };
    for (Lane lane : core.lanes.all()) {
      lane.unclaimed.forEach(countReady);
      lane.routes().forEach(route -> ready.add(route, core.ranked.size(route)));
    }
    for (Worker worker : core.workers.all()) {
      worker.forEachReady(countReady);
    }
    forEachWaiting(core, (job, _) -> waiting.add(job.route, 1));
    for (Seat seat : core.crew.seats()) {
      Job job = seat.running();
      if (job != null && seat.role != Host.Role.USER) {
        running.add(job.route, 1);
      }
    }
    List<Count> counts = new ArrayList<>();
    for (Execution execution : Execution.values()) {
      for (int rank = 0; rank < Route.RANKS; rank++) {
        int index = Route.indexOf(execution, rank);
        Count count =
            new Count(execution, rank, ready.at(index), waiting.at(index), running.at(index));
        if (count.ready() + count.waiting() + count.running() > 0) {
          counts.add(count);
        }
      }
    }
    return List.copyOf(counts);
  }

  private static final class Tally {
    private final long[] counts = new long[Route.KINDS];

    void add(Route route, long count) {
      counts[Route.indexOf(route.execution, route.rank)] += count;
    }

    long at(int index) {
      return counts[index];
    }
  }
}
