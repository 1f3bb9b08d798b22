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
  public Handle onStop(Runnable action) {
    StopAction pending =
        new StopAction(this, Objects.requireNonNull(action, "action"), new AtomicBoolean());
    // Register before looking. A stop sets its flag and then visits the registered work.
    admission.register(pending);
    if (state.isClosed() && pending.cancel()) {
      action.run();
    }
    return pending;
  }

  private record StopAction(LibrarySupport support, Runnable action, AtomicBoolean claimed)
      implements Abortable, Handle {
    @Override
    public void abort() {
      if (claimed.compareAndSet(false, true)) {
        support.unwinder.add(_ -> action.run());
        support.admission.deregister(this, false);
      }
    }

    @Override
    public boolean cancel() {
      boolean first = claimed.compareAndSet(false, true);
      if (first) {
        support.admission.deregister(this, false);
      }
      return first;
    }
  }
}
