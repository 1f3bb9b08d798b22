package duppy.api.internal.executor;

import duppy.api.internal.admission.Abortable;
import duppy.api.internal.platform.Platform;
import duppy.api.internal.runner.Runner;
import duppy.api.internal.runner.ThreadRegistry;
import duppy.api.internal.support.Nanos;
import duppy.api.internal.task.Tasks;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Runs actions as the last work of a stop. It stays at the back of the unwinder's queue, which the
 * stop waits for, until every job has ended.
 */
final class AfterStop implements Abortable {
  private final Tasks tasks;
  private final ThreadRegistry threads;
  private final Queue<Runnable> actions = new ConcurrentLinkedQueue<>();

  /** Two of these in the unwinder's queue would each wait for the other. */
  private final AtomicBoolean isQueued = new AtomicBoolean();

  AfterStop(Tasks tasks, ThreadRegistry threads) {
    this.tasks = tasks;
    this.threads = threads;
  }

  void add(Runnable action) {
    actions.add(action);
    // Register before looking. A stop sets its flag and then visits the registered work.
    tasks.admission().register(this);
    if (tasks.state().isClosed()) {
      abort();
    }
  }

  @Override
  public void abort() {
    if (isQueued.compareAndSet(false, true)) {
      tasks.unwinder().add(_ -> runIfLast());
    }
    tasks.admission().deregister(this, null);
  }

  private void runIfLast() {
    if (haveJobsEnded() && !tasks.unwinder().isPending()) {
      isQueued.set(false);
      runActions();
      return;
    }
    if (!tasks.unwinder().isPending()) {
      tasks.platform().park(tasks.platform().nowNanos() + Nanos.MILLI, Platform.Pause.IDLE);
    }
    tasks.unwinder().add(_ -> runIfLast());
  }

  private void runActions() {
    for (Runnable action = actions.poll(); action != null; action = actions.poll()) {
      action.run();
    }
  }

  /** A job in {@code System.exit} never ends, and neither does what waits for it. */
  private boolean haveJobsEnded() {
    return tasks.state().isStopping()
        && (tasks.admission().registered().stream().allMatch(this::equals)
            || threads.runners().stream().anyMatch(runner -> runner.exiting))
        && threads.runners().stream().allMatch(AfterStop::isIdleOrAbandoned);
  }

  private static boolean isIdleOrAbandoned(Runner runner) {
    return runner.running() == null || runner.isAbandoned;
  }
}
