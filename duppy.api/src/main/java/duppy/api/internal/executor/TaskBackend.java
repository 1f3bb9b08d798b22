package duppy.api.internal.executor;

import duppy.api.Handle;
import duppy.api.internal.task.Tasks;

/** Gives an executor its tasks, all of one priority. */
public record TaskBackend(Tasks tasks, Object priority) implements ExecutorBackend {
  public TaskBackend {
    // A bad priority fails where the executor is made, not at its first task.
    tasks.levelOf(priority);
  }

  @Override
  public Handle submit(Runnable body) {
    return tasks.submit(priority, 0, body);
  }

  @Override
  public Handle schedule(long delayNanos, Runnable body) {
    return tasks.submit(priority, delayNanos, body);
  }

  @Override
  public Handle resume(long delayNanos, Runnable body) {
    return tasks.resume(priority, tasks.levelOf(priority), delayNanos, body);
  }

  @Override
  public long nowNanos() {
    return tasks.platform().nowNanos();
  }

  @Override
  public boolean stopping() {
    return tasks.state().isClosed();
  }

  @Override
  public boolean terminated() {
    return tasks.state().isTerminated();
  }

  @Override
  public void reportFailure(Throwable failure) {
    tasks.failures().report(priority, failure);
  }
}
