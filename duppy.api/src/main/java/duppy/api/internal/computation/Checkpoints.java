package duppy.api.internal.computation;

import duppy.api.Execution;
import duppy.api.internal.queue.PriorityLevel;
import duppy.api.internal.queue.ReadyQueue;
import duppy.api.internal.runtime.Runner;
import duppy.api.internal.runtime.Worker;
import duppy.api.internal.support.Nanos;
import duppy.api.internal.timer.Timers;

/** Lets a long loop step aside, if more urgent work wants what it holds. */
public record Checkpoints(Parking parking, ReadyQueue ready, Timers timers) {
  public void pass() {
    Parkable caller = Parkable.ofCaller();
    if (caller != null
        && !caller.isFinished()
        && caller.tasks().state().equals(parking.state())
        && (caller.mustUnwind() || (!caller.isBlocking() && isWanted(caller)))) {
      parking.reschedule(caller.priority());
    }
  }

  private boolean isWanted(Parkable caller) {
    PriorityLevel level = caller.level().raisedTo(caller.inheritedRank());
    Runner runner = caller instanceof ComputationJob<?> own ? own.runner() : Runner.current();
    Worker worker = runner == null ? null : runner.worker;
    if (worker == null) {
      return ready.isSlotWanted(level);
    }
    return ready.bestRank(worker.index) < level.rank
        || (level.execution != Execution.IMMEDIATE && worker.hasImmediateWork())
        || (timers.earliest() != Nanos.NEVER && isTimerDue(level));
  }

  private boolean isTimerDue(PriorityLevel level) {
    long now = parking.platform().nowNanos();
    return now >= timers.earliest() && timers.hasDue(1 + level.rank, now);
  }
}
