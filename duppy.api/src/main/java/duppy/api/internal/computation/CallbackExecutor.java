package duppy.api.internal.computation;

import duppy.api.internal.engine.Core;
import duppy.api.internal.task.OneShot;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;

/** Runs the callbacks of a computation's result. Neither a limit nor a stop loses them. */
record CallbackExecutor(Core core, Object priority) implements Executor {
  @Override
  public void execute(Runnable callbacks) {
    try {
      OneShot.add(core, priority, 0, callbacks, false);
    } catch (RejectedExecutionException stopped) {
      callbacks.run();
    }
  }
}
