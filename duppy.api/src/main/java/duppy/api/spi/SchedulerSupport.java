package duppy.api.spi;

import duppy.api.Handle;
import duppy.api.Scheduler;
import duppy.api.Task;
import duppy.api.internal.engine.Engine;
import duppy.api.internal.executor.LibrarySupport;

/**
 * What a library that is built on a scheduler needs and an application does not. Any thread may
 * call any method, none of which parks. It is not for users to implement.
 *
 * @param <P> the application's priority type
 */
public sealed interface SchedulerSupport<P> permits LibrarySupport {
  /**
   * {@return the support of {@code scheduler}} The call is cheap, so there is no need to keep it.
   *
   * @param <P> the application's priority type
   * @param scheduler one that a builder made, or one that delegates to such a one
   * @throws IllegalArgumentException if it is neither
   */
  static <P> SchedulerSupport<P> of(Scheduler<P> scheduler) {
    return Engine.supportOf(scheduler);
  }

  /**
   * {@return whether the caller is inside {@link Scheduler#blocking}} It may then hold the only
   * worker or slot, and must not wait for a task.
   */
  boolean inBlockingSection();

  /** {@return whether the caller occupies a worker} Even a Threaded task does on some pools. */
  boolean holdsWorker();

  /**
   * Adds one step of work that was already admitted, so no limit refuses it. It runs in the class
   * of {@code priority}, at the rank of the calling task or computation if there is one.
   *
   * @param priority gives the class, and goes to the wrapper and to {@code onError}
   * @param step what to run
   * @return a handle that cancels it
   * @throws java.util.concurrent.RejectedExecutionException after a stop
   */
  Handle submitStep(P priority, Runnable step);

  /**
   * Does what {@link Scheduler#add} does for a step of work that was already admitted, so no limit
   * refuses or counts it.
   *
   * @param step the task
   * @return a handle that cancels it
   * @throws java.util.concurrent.RejectedExecutionException after a stop
   */
  Handle addStep(Task<P> step);

  /**
   * Gives {@code failure} to {@code onError}, on the calling thread. It throws nothing.
   *
   * @param priority the priority that {@code onError} is told
   * @param failure what went wrong
   */
  void report(P priority, Throwable failure);

  /**
   * Runs {@code action} once when the scheduler stops, or now if it has stopped. The stop waits for
   * it. No limit refuses this, and snapshots do not count it.
   *
   * @param action what to run; it must not wait for the scheduler's work
   * @return a handle that withdraws the action
   */
  Handle onStop(Runnable action);

  /** {@return a new wait, for a reader that waits for one channel again and again} */
  ReusableWait reusableWait();
}
