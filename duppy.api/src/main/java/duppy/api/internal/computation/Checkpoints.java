package duppy.api.internal.computation;

import duppy.api.Execution;
import duppy.api.internal.queue.PriorityLevel;
import duppy.api.internal.runner.Runner;
import duppy.api.internal.support.Nanos;
import duppy.api.internal.worker.Carrier;
import duppy.api.internal.worker.Shared;

/** Lets a long loop step aside, if more urgent work wants what it holds. */
public record Checkpoints(Parking parking, Shared shared) {
  public void pass() {
    Parkable caller = Parkable.ofCaller();
    if (caller != null
        && !caller.isFinished()
        && caller.tasks().state().equals(shared.state())
        && (caller.mustUnwind() || (!caller.blocking && isWanted(caller)))) {
      parking.reschedule(null);
    }
  }

  private boolean isWanted(Parkable caller) {
    PriorityLevel level = caller.level().raisedTo(caller.inheritedRank());
    Carrier carrier =
        Carrier.of(caller instanceof ComputationJob<?> own ? own.job.runner() : Runner.current());
    if (carrier == null) {
      return shared.chooser().isSlotWanted(level);
    }
    return shared.chooser().bestRank(carrier.worker.index) < level.rank
        || (level.execution != Execution.IMMEDIATE && carrier.worker.hasImmediateWork())
        || carrier.isPreempted(level.urgency)
        || (shared.timers().earliest() != Nanos.NEVER && isTimerDue(level));
  }

  private boolean isTimerDue(PriorityLevel level) {
    long now = shared.platform().nowNanos();
    return now >= shared.timers().earliest() && shared.timers().hasDue(1 + level.rank, now);
  }
}
