package duppy.api.internal.admission;

import duppy.api.Execution;
import duppy.api.internal.band.BandAccount;
import duppy.api.internal.queue.Job;
import duppy.api.internal.queue.LatenessSampler;
import duppy.api.internal.queue.ReadyQueue;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Puts a job of a band that is owed its share ahead of a flood. The chooser's lock guards it. */
final class Shares {
  private static final Execution[] CLASSES = {Execution.DIRECT, Execution.THREADED};

  private final ReadyQueue ready;
  private final BandAccount[] bands;

  /**
   * A share goes ahead only of ranks that have had their turn already, which is a flood, and never
   * of a more urgent job that has just come.
   */
  int floodRank;

  Shares(ReadyQueue ready, List<BandAccount> all) {
    this.ready = ready;
    bands = all.stream().filter(band -> band.limits.share() > 0).toArray(BandAccount[]::new);
  }

  boolean exist() {
    return bands.length > 0;
  }

  /** Called before a job is added to the queue. */
  void noteReady(Job job) {
    BandAccount band = job.level.band;
    if (band != null) {
      long direct = job.level.execution == Execution.DIRECT ? band.limits.ranks() : 0;
      if (ready.ranks(ReadyQueue.ANY_WORKER, direct, band.limits.ranks() & ~direct) == 0) {
        band.time(job.level.execution).noteReady(LatenessSampler.readyNanos(job));
      }
    }
  }

  /** Returns the job that goes ahead of {@code best}, of the band that has been owed longest. */
  @Nullable Job owed(Job best, Room room, long nowNanos) {
    Job owed = null;
    long owedSince = nowNanos;
    for (BandAccount band : bands) {
      for (Execution execution : CLASSES) {
        long dueNanos = band.time(execution).dueNanos();
        if (dueNanos < owedSince
            && best.level.rank >= floodRank
            && best.level.rank < band.limits.from()) {
          long direct = execution == Execution.DIRECT ? band.limits.ranks() : 0;
          long threaded = band.limits.ranks() & ~direct;
          Job first =
              ready.first(
                  room.worker,
                  direct & room.directRanks,
                  threaded & room.threadedRanks,
                  room.tasksToo);
          if (first != null) {
            owed = first;
            owedSince = dueNanos;
          }
        }
      }
    }
    return owed;
  }
}
