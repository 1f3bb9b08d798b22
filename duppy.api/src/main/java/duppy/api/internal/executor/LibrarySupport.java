package duppy.api.internal.executor;

import duppy.api.Handle;
import duppy.api.Task;
import duppy.api.internal.computation.ChannelWait;
import duppy.api.internal.computation.Sections;
import duppy.api.internal.queue.Job;
import duppy.api.internal.queue.PriorityLevel;
import duppy.api.internal.runtime.Abortable;
import duppy.api.internal.runtime.Admission;
import duppy.api.internal.runtime.BackgroundQueue;
import duppy.api.internal.runtime.Failures;
import duppy.api.internal.runtime.RunState;
import duppy.api.internal.runtime.Runner;
import duppy.api.internal.sync.Synchronizers;
import duppy.api.internal.task.Chain;
import duppy.api.internal.task.Tasks;
import duppy.api.internal.wait.Waits;
import duppy.api.spi.ReusableWait;
import duppy.api.spi.SchedulerSupport;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;

/** The one implementation of {@link SchedulerSupport}. */
public record LibrarySupport(
    RunState state,
    Tasks tasks,
    Waits waits,
    Admission admission,
    Failures failures,
    BackgroundQueue unwinder,
    Synchronizers synchronizers)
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
  public Handle addStep(Task<Object> step) {
    return Chain.start(tasks, waits, step, false);
  }

  @Override
  public ReusableWait reusableWait() {
    return new ChannelWait(waits);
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
          admission.deregister(this, null);
        }
      }

      @Override
      public boolean cancel() {
        boolean first = claimed.compareAndSet(false, true);
        if (first) {
          admission.deregister(this, null);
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
