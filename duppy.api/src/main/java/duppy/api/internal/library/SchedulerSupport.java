package duppy.api.internal.library;

import duppy.api.Event;
import duppy.api.Handle;
import duppy.api.Scheduler;
import duppy.api.Task;
import java.util.List;
import java.util.function.Supplier;

/**
 * What Duppy's other modules need of a scheduler and an application does not. {@code
 * Engine.supportOf} finds it. Any thread may call any method, none of which parks.
 *
 * @param <P> the application's priority type
 */
public interface SchedulerSupport<P> {
  /**
   * {@return whether the caller is inside {@link Scheduler#blocking}, or is a Threaded task} It may
   * then hold the only worker or slot, and must not wait for a task.
   */
  boolean inBlockingSection();

  /**
   * Does what {@link Scheduler#await} does, for a caller that is {@link #inBlockingSection}. Unless
   * that is inside {@code blocking}, an interrupt cancels the wait.
   *
   * @param events what to wait for
   * @return those that occurred
   */
  List<Event> blockUntil(Event... events);

  /** {@return whether the caller occupies a worker} Even a Threaded task does on some pools. */
  boolean holdsWorker();

  /** {@return whether the caller is neither a job of this scheduler nor its ranked thread} */
  boolean isOutsider();

  /** {@return whether any ranked thread is alive, also after a stop} It visits them all. */
  boolean hasRankedThreads();

  /**
   * {@return the scheduler's one object of a type} All wrappers of the scheduler share it.
   *
   * @param <T> that type
   * @param type its class
   * @param maker makes it; callers that race may each make one, of which one is kept
   */
  <T> T shared(Class<T> type, Supplier<T> maker);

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

  /**
   * Runs {@code action} once at the end of a stop, when running jobs and {@code finally} blocks
   * have ended, or now if the stop is complete. The stop waits for it.
   *
   * @param action what to run; it is kept until then
   */
  void afterStop(Runnable action);

  /** {@return a new wait, for a reader that waits for one channel again and again} */
  ReusableWait reusableWait();

  /**
   * {@return new permits, for a library that stands in for a blocking pool}
   *
   * @param count how many there are at first
   */
  HeldPermits heldPermits(int count);
}
