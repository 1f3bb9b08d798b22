package duppy.api.internal.task;

import duppy.api.Handle;
import duppy.api.Wrapper;
import duppy.api.internal.admission.Admission;
import duppy.api.internal.platform.Platform;
import duppy.api.internal.queue.PriorityLevel;
import duppy.api.internal.runner.BackgroundQueue;
import duppy.api.internal.runner.Droppable;
import duppy.api.internal.runner.Failures;
import duppy.api.internal.runner.RunState;
import duppy.api.internal.support.FullStack;
import duppy.api.internal.worker.Dispatcher;
import duppy.api.internal.worker.Shared;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/** Makes one scheduler's tasks, and holds what they share. */
public record Tasks(
    Shared shared,
    @Nullable Wrapper<Object> wrapper,
    Admission admission,
    Dispatcher dispatcher,
    Failures failures,
    BackgroundQueue unwinder) {
  public Platform platform() {
    return shared.platform();
  }

  public RunState state() {
    return shared.state();
  }

  /** Runs the rank function, the classifier and the pool's predicates. */
  public PriorityLevel levelOf(Object priority) {
    return shared.partitions().levelOf(priority);
  }

  /** Applies the user's wrapper, if there is one. */
  public <T extends @Nullable Object> Callable<T> wrap(Object priority, Callable<T> body) {
    Objects.requireNonNull(body, "body");
    return wrapper == null
        ? body
        : Objects.requireNonNull(wrapper.wrap(priority, body), "The wrapper returned null.");
  }

  /** Adds a user's task as new work, which a limit may refuse. */
  public Handle submit(Object priority, long delayNanos, Runnable body) {
    OneShot task = admit(priority, levelOf(priority), body).startAfter(delayNanos);
    confirm(task);
    return task;
  }

  /** Makes a user's task as new work. The caller puts it where it waits, and then confirms it. */
  public OneShot admit(Object priority, PriorityLevel level, Runnable body) {
    FullStack.requireRoom();
    Runnable wrapped = wrapRunnable(priority, body);
    OneShot task =
        admission.counts(level)
            ? new OneShot.Counted(this, priority, level, wrapped)
            : new OneShot(this, priority, level, wrapped);
    admission.admit(level);
    return task;
  }

  /** Refuses a task after all, if a drain or a close has begun meanwhile and may have missed it. */
  public void confirm(OneShot task) {
    // Look after publishing. Pairs with a drain, which sets its flag and then looks for work.
    if (shared.state().refusesCaller() && task.withdraw()) {
      throw shared.state().refusal();
    }
  }

  /** Adds a user's task that continues work which was let in. Only a stop refuses it. */
  public Handle resume(Object priority, PriorityLevel level, long delayNanos, Runnable body) {
    FullStack.requireRoomToQueue();
    Runnable wrapped = wrapRunnable(priority, body);
    shared.state().requireOpen();
    OneShot task =
        body instanceof Droppable own && own.isPeriodic()
            ? new OneShot.Periodic(this, priority, level, wrapped)
            : new OneShot(this, priority, level, wrapped);
    return task.startAfter(delayNanos);
  }

  /** A failure of the wrapper goes to {@code onError}. */
  Runnable wrapRunnable(Object priority, Runnable body) {
    Objects.requireNonNull(body, "body");
    return wrapper == null
        ? body
        : new OneShot.Wrapped(failures, priority, body, wrap(priority, Executors.callable(body)));
  }
}
