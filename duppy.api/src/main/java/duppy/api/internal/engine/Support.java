package duppy.api.internal.engine;

import duppy.api.Handle;
import duppy.api.Scheduler;
import duppy.api.internal.computation.Fiber;
import duppy.api.internal.computation.Sections;
import duppy.api.internal.computation.WaitQueue;
import duppy.api.internal.ready.Job;
import duppy.api.internal.ready.Route;
import duppy.api.internal.task.OneShot;
import duppy.api.internal.thread.Seat;
import duppy.api.spi.SchedulerSupport;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;

/** The one implementation of {@link SchedulerSupport}. */
public final class Support<P> implements SchedulerSupport<P> {
  private final Core core;

  private Support(Core core) {
    this.core = core;
  }

  public static <P> Support<P> of(Scheduler<P> scheduler) {
    if (scheduler instanceof Engine<P> engine) {
      return new Support<>(engine.core());
    }
    // A scheduler that delegates hands out the conditions of the engine behind it.
    if (scheduler.condition() instanceof WaitQueue condition) {
      return new Support<>(condition.core);
    }
    throw new IllegalArgumentException(
        scheduler + " was not made by Scheduler.builder, and delegates to no scheduler that was.");
  }

  @Override
  public boolean inBlockingSection() {
    return Sections.isBlocking(Fiber.current());
  }

  @Override
  public Handle submitStep(P priority, Runnable step) {
    Route route = core.lanes.route(priority);
    Seat seat = core.seatOfCaller();
    Job caller = seat == null ? null : seat.running();
    if (caller != null) {
      route = route.lane.route(route.execution, caller.route.rank);
    }
    return OneShot.add(core, priority, route, 0, step, false);
  }

  @Override
  public void report(P priority, Throwable failure) {
    core.failures.report(priority, failure);
  }

  @Override
  public Handle onStop(Runnable action) {
    StopAction pending = new StopAction(Objects.requireNonNull(action, "action"));
    // Enter before looking. A stop sets its flag and then visits the parties.
    core.admission.enter(pending);
    if (core.lifecycle.isClosed() && pending.cancel()) {
      action.run();
    }
    return pending;
  }

  private final class StopAction implements Party, Handle {
    private final Runnable action;
    private final AtomicBoolean claimed = new AtomicBoolean();

    StopAction(Runnable action) {
      this.action = action;
    }

    @Override
    public void abort() {
      if (claimed.compareAndSet(false, true)) {
        core.unwinder.add(_ -> action.run());
        core.admission.leave(this, false);
      }
    }

    @Override
    public boolean cancel() {
      boolean first = claimed.compareAndSet(false, true);
      if (first) {
        core.admission.leave(this, false);
      }
      return first;
    }
  }
}
