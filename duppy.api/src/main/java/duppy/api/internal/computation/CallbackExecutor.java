package duppy.api.internal.computation;

import duppy.api.internal.engine.Core;
import duppy.api.internal.executor.Droppable;
import duppy.api.internal.task.OneShot;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;

/** Runs the callbacks of a computation's result. Neither a limit nor a stop loses them. */
record CallbackExecutor(Core core, Object priority) implements Executor {
  @Override
  public void execute(Runnable callbacks) {
    try {
      OneShot.add(core, priority, 0, new RunAnyway(callbacks), false);
    } catch (RejectedExecutionException stopped) {
      callbacks.run();
    }
  }

  private record RunAnyway(Runnable callbacks) implements Runnable, Droppable {
    @Override
    public void run() {
      callbacks.run();
    }

    @Override
    public void dropped() {
      callbacks.run();
    }
  }
}
