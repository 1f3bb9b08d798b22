package duppy.api.internal.executor;

import duppy.api.Handle;

/**
 * What a {@link PriorityExecutor} needs of its scheduler, at one priority.
 *
 * <p>The methods that add a task apply the wrapper on the calling thread, and throw {@code
 * RejectedExecutionException} after the scheduler's stop. A task that throws goes to {@code
 * onError}; one that is {@link Droppable} is told if a stop drops it. A thread's interrupt flag is
 * cleared after each task.
 */
public interface ExecutorBackend {
  /** Adds a task that is ready now. */
  Handle submit(Runnable task);

  /** Adds a task that is ready after {@code delayNanos}, which may be any number. */
  Handle schedule(long delayNanos, Runnable task);

  /**
   * Does what {@link #schedule} does for work already accepted, so the pending limit is ignored.
   */
  Handle resume(long delayNanos, Runnable task);

  /** Returns the scheduler's monotonic clock. */
  long nowNanos();

  /** Returns whether the scheduler's stop has begun. It is true before any task is dropped. */
  boolean stopping();

  /** Returns whether the scheduler's stop is complete. */
  boolean terminated();

  /** Gives a failure to {@code onError}, on the calling thread. */
  void reportFailure(Throwable failure);
}
