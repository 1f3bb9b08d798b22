package duppy.api.internal.ready;

import duppy.api.internal.thread.Seat;
import duppy.api.internal.timer.Alarm;
import org.jspecify.annotations.Nullable;

/** Something to run, and its own node in the timers and the ready queues: in one at a time. */
public abstract class Job extends Alarm {
  /** Changes only while a computation runs, and so is in no queue. */
  public Object priority;

  public Route route;

  /** When this became ready, if that was sampled; otherwise 0. */
  public long readyStamp;

  public @Nullable Job next;
  @Nullable Job previous;

  protected Job(Object priority, Route route) {
    this.priority = priority;
    this.route = route;
  }

  /** Runs the body, unless it was cancelled. What it throws goes to {@code onError}. */
  public abstract void run(Seat seat) throws Exception;

  /** Called in place of {@link #run} after a stop. It must not run user code. */
  public void drop() {}

  /** Returns the thread whose stack shows the body, when {@code seat} runs it. */
  public Thread threadOn(Seat seat) {
    return seat.thread();
  }

  @Override
  public final int level() {
    return route.timerLevel;
  }

  @Override
  public final void ring(long deadlineNanos) {
    route.core().dispatcher.enqueue(this, deadlineNanos);
  }
}
