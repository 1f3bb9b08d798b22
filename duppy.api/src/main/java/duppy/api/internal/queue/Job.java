package duppy.api.internal.queue;

import duppy.api.internal.timer.Timer;
import org.jspecify.annotations.Nullable;

/** Something to run, and its own node in the timers or a ready queue, one at a time. */
public abstract class Job extends Timer {
  /** Changes only while a computation runs, and so is in no queue. */
  public Object priority;

  public PriorityLevel level;

  /** When this became ready, if that was sampled or it is in a band; otherwise 0. */
  public long readyStamp;

  public @Nullable Job next;
  @Nullable Job previous;

  protected Job(Object priority, PriorityLevel level) {
    this.priority = priority;
    this.level = level;
  }

  /** Runs the body, unless it was cancelled. What it throws goes to {@code onError}. */
  public abstract void run() throws Exception;

  /**
   * Returns whether this is one run of a series that has no end, which a drain does not wait for.
   */
  public boolean isPeriodic() {
    return false;
  }

  /** Returns the virtual thread on which its code runs, if it has one. */
  public @Nullable Thread thread() {
    return null;
  }

  public Lane lane() {
    return Lane.TASKS;
  }

  /** Returns the name by which users know it, if it has one. */
  public @Nullable String name() {
    return null;
  }

  @Override
  public final int urgency() {
    return level.urgency;
  }
}
