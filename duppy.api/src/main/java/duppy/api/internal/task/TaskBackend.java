package duppy.api.internal.task;

import duppy.api.Handle;
import duppy.api.internal.engine.Core;
import duppy.api.internal.executor.ExecutorBackend;

/** Gives an executor its tasks, all of one priority. */
public record TaskBackend(Core core, Object priority) implements ExecutorBackend {
  public TaskBackend {
    // A bad priority fails where the executor is made, not at its first task.
    core.lanes.route(priority);
  }

  @Override
  public Handle submit(Runnable body) {
    return OneShot.add(core, priority, 0, body, true);
  }

  @Override
  public Handle schedule(long delayNanos, Runnable body) {
    return OneShot.add(core, priority, delayNanos, body, true);
  }

  @Override
  public Handle resume(long delayNanos, Runnable body) {
    return OneShot.add(core, priority, delayNanos, body, false);
  }

  @Override
  public long nowNanos() {
    return core.host.nowNanos();
  }

  @Override
  public boolean stopping() {
    return core.lifecycle.isClosed();
  }

  @Override
  public boolean terminated() {
    return core.lifecycle.isTerminated();
  }

  @Override
  public void reportFailure(Throwable failure) {
    core.failures.report(priority, failure);
  }
}
