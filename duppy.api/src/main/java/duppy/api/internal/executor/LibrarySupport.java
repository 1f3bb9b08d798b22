package duppy.api.internal.executor;

import duppy.api.Handle;
import duppy.api.internal.computation.Sections;
import duppy.api.internal.queue.Job;
import duppy.api.internal.queue.PriorityLevel;
import duppy.api.internal.runtime.Abortable;
import duppy.api.internal.runtime.Admission;
import duppy.api.internal.runtime.BackgroundQueue;
import duppy.api.internal.runtime.Failures;
import duppy.api.internal.runtime.RunState;
import duppy.api.internal.runtime.Runner;
import duppy.api.internal.task.Tasks;
import duppy.api.spi.SchedulerSupport;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;

/** The one implementation of {@link SchedulerSupport}. */
public record LibrarySupport(
    RunState state, Tasks tasks, Admission admission, Failures failures, BackgroundQueue unwinder)
    implements SchedulerSupport<Object> {
  @Override
  public boolean inBlockingSection() {
    return Sections.isCallerBlocking();
  }

  @Override
  public Handle submitStep(Object priority, Runnable step) {
    PriorityLevel level = tasks.levelOf(priority);
    Runner runner = Runner.current(state);
    Job caller = runner == null ? null : runner.running();
    if (caller != null) {
      level = level.partition.level(level.execution, caller.level.rank);
    }
    return tasks.resume(priority, level, 0, step);
  }

  @Override
  public void report(Object priority, Throwable failure) {
    failures.report(priority, failure);
  }

  @Override
  public boolean holdsWorker() {
    Runner runner = Runner.current(state);
    return runner != null && runner.worker != null;
  }

  @Override
  public Handle onStop(Runnable action) {
    Objects.requireNonNull(action, "action");
    // No record, whose hash would depend on the user's objects.
    final class StopAction implements Abortable, Handle {
      private final AtomicBoolean claimed = new AtomicBoolean();

      @Override
      public void abort() {
        if (claimed.compareAndSet(false, true)) {
          unwinder.add(_ -> action.run());
          admission.deregister(this, false);
        }
      }

      @Override
      public boolean cancel() {
        boolean first = claimed.compareAndSet(false, true);
        if (first) {
          admission.deregister(this, false);
        }
        return first;
      }
    }
    StopAction pending = new StopAction();
    // Register before looking. A stop sets its flag and then visits the registered work.
    admission.register(pending);
    if (state.isClosed() && pending.cancel()) {
      action.run();
    }
    return pending;
  }
}
