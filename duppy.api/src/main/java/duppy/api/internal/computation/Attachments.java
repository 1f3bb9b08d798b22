package duppy.api.internal.computation;

import duppy.api.Execution;
import duppy.api.internal.platform.Platform;
import duppy.api.internal.queue.Job;
import duppy.api.internal.queue.PriorityLevel;
import duppy.api.internal.runner.RunState;
import duppy.api.internal.runner.Runner;
import duppy.api.internal.worker.Carrier;
import org.jspecify.annotations.Nullable;

/** Finds and changes the caller's attachments to the tickets of one scheduler. */
public final class Attachments {
  private final RunState state;

  /** The innermost of each thread that this scheduler cannot park. */
  @SuppressWarnings("ThreadLocalUsage") // A thread may have tickets of several schedulers.
  private final ThreadLocal<@Nullable Attachment> ofOthers = new ThreadLocal<>();

  /** Not volatile, since a thread needs to see only its own write. */
  private boolean wereUsed;

  private final Runnable leaveAll = this::leaveAll;

  public Attachments(RunState state) {
    this.state = state;
    state.callerHasTicket = () -> ofCaller() != null;
  }

  /** Returns the caller, if it is a computation or a ranked thread of this scheduler. */
  public @Nullable Parkable parkableCaller() {
    Parkable caller = Parkable.ofCaller();
    return caller != null && !caller.isFinished() && caller.tasks().state().equals(state)
        ? caller
        : null;
  }

  /** Returns the caller's innermost. */
  public @Nullable Attachment ofCaller() {
    return wereUsed ? of(parkableCaller()) : null;
  }

  /** As {@link #ofCaller}, given the {@link #parkableCaller}. */
  public @Nullable Attachment of(@Nullable Parkable caller) {
    return Attachment.firstInside(caller != null ? caller.attachment : ofOthers.get());
  }

  /** The last step that takes memory. The caller must then begin or discard its attachment. */
  public void prepare(Attachment made) {
    if (!wereUsed) {
      wereUsed = true;
    }
    if (made.parkable == null) {
      made.outer = Attachment.withoutEnded(ofOthers.get());
      ofOthers.set(made);
      Runner runner = Runner.current();
      if (runner != null && runner.isInJob() && runner.thread.equals(Thread.currentThread())) {
        runner.afterJob(leaveAll);
      }
    }
  }

  /** A task's tickets stay open, but must not pass to the next task of its thread. */
  private void leaveAll() {
    Attachment.endAll(ofOthers.get());
    ofOthers.set(null);
  }

  public boolean wereUsed() {
    return wereUsed;
  }

  public static boolean hasEnded(Parkable caller) {
    Attachment innermost = caller.attachment;
    return innermost != null && innermost.ticket() == null;
  }

  /** Lets go of the caller's attachments that have ended. */
  public void forgetEnded(@Nullable Parkable caller) {
    if (caller != null) {
      caller.setAttachment(Attachment.withoutEnded(caller.attachment));
    } else {
      ofOthers.set(Attachment.withoutEnded(ofOthers.get()));
    }
  }

  /**
   * Has the caller go on at its present priority. It goes through the ready queue only if its place
   * will not do. Unless it is {@code exact}, that of a less urgent rank does.
   */
  public void follow(Parkable caller, @Nullable Runner runner, boolean exact) {
    Job job = runner == null ? null : runner.outerJob();
    if (runner == null || job == null) {
      return;
    }
    PriorityLevel from = job.level;
    PriorityLevel to = caller.queuedLevel();
    // The first slice of a run is inside another job, or on a thread that has no place.
    boolean isOwnRun = job.equals(runner.running()) && runner.role != Platform.Role.SPARE;
    Carrier carrier =
        from.execution == Execution.DIRECT
                && to.execution == Execution.DIRECT
                && from.partition.equals(to.partition)
            ? Carrier.of(runner)
            : null;
    boolean hasMoved =
        isOwnRun && (from.equals(to) || (carrier != null && carrier.tryChangeRank(to)));
    if (hasMoved) {
      job.level = to;
      job.priority = caller.priority();
    }
    if (isOwnRun) {
      runner.charges.change(job.level, caller.payer());
    }
    boolean willDo = hasMoved || (!exact && isOwnRun && carrier != null && to.rank < from.rank);
    if (!willDo && !caller.blocking && !state.isClosed()) {
      caller.goThroughQueue();
    }
  }
}
