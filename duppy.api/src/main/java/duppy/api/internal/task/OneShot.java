package duppy.api.internal.task;

import duppy.api.Handle;
import duppy.api.internal.engine.Core;
import duppy.api.internal.executor.Droppable;
import duppy.api.internal.ready.Job;
import duppy.api.internal.ready.Route;
import duppy.api.internal.support.Handles;
import duppy.api.internal.support.Nanos;
import duppy.api.internal.thread.Seat;
import duppy.api.internal.worker.Dispatcher;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * A body that runs once, now or after a delay. One object is the timer, the node and the handle.
 */
public final class OneShot extends Job implements Handle {
  private static final VarHandle STATE = Handles.field(MethodHandles.lookup(), "state", int.class);

  // PENDING | COUNTED -> STARTED     by the thread that runs it
  // PENDING | COUNTED -> CANCELLED   by a cancel or a stop
  // COUNTED is PENDING for a task that counts towards maxPending.
  private static final int PENDING = 0;
  private static final int COUNTED = 1;
  private static final int STARTED = 2;
  private static final int CANCELLED = 3;

  private volatile int state;
  private @Nullable Runnable body;

  /** Makes a task that is already wrapped, and that no limit refuses. */
  public OneShot(Object priority, Route route, Runnable body) {
    super(priority, route);
    this.body = body;
  }

  /** Adds a user's task. Unless it is {@code newWork}, {@code maxPending} does not apply. */
  public static OneShot add(
      Core core, Object priority, long delayNanos, Runnable body, boolean newWork) {
    return add(core, priority, core.lanes.route(priority), delayNanos, body, newWork);
  }

  public static OneShot add(
      Core core, Object priority, Route route, long delayNanos, Runnable body, boolean newWork) {
    Objects.requireNonNull(body, "body");
    Runnable wrapped =
        core.settings.hasWrapper()
            ? new Wrapped(core, priority, body, core.settings.wrapRunnable(priority, body))
            : body;
    OneShot task = new OneShot(priority, route, wrapped);
    if (!newWork) {
      core.admission.requireOpen();
    } else if (core.admission.admit()) {
      STATE.set(task, COUNTED);
    }
    task.startAfter(core, delayNanos);
    return task;
  }

  public void startAfter(Core core, long delayNanos) {
    if (delayNanos <= 0) {
      core.dispatcher.enqueue(this, Dispatcher.NOW);
    } else {
      long now = core.host.nowNanos();
      core.dispatcher.setAlarm(this, Nanos.after(now, delayNanos), now);
    }
  }

  @Override
  public void run(Seat seat) {
    Runnable claimed = claim(STARTED);
    if (claimed != null) {
      claimed.run();
    }
  }

  @Override
  public boolean cancel() {
    if (claim(CANCELLED) != null) {
      route.core().dispatcher.withdraw(this);
    }
    return state == CANCELLED;
  }

  @Override
  public void drop() {
    Runnable claimed = claim(CANCELLED);
    Runnable original = claimed instanceof Wrapped wrapped ? wrapped.original : claimed;
    if (original instanceof Droppable droppable) {
      OneShot notice = new OneShot(priority, route, droppable::dropped);
      route
          .core()
          .unwinder
          .add(seat -> {
            if (droppable.runsCallbacks()) {
              seat.executeRegardless(notice);
            } else {
              notice.run(seat);
            }
          });
    }
  }

  /** Returns the body to the one caller that decides its fate. */
  private @Nullable Runnable claim(int fate) {
    int seen = state;
    if ((seen != PENDING && seen != COUNTED) || !STATE.compareAndSet(this, seen, fate)) {
      return null;
    }
    if (seen == COUNTED) {
      route.core().admission.release();
    }
    Runnable claimed = body;
    body = null;
    return claimed;
  }

  public boolean isCancelled() {
    return state == CANCELLED;
  }

  private record Wrapped(Core core, Object priority, Runnable original, Callable<?> wrapped)
      implements Runnable {
    @Override
    public void run() {
      try {
        wrapped.call();
      } catch (Exception failure) {
        core.failures.report(priority, failure);
      } finally {
        // The wrapper may never have called it. To one that has run, this does nothing.
        if (original instanceof Droppable droppable) {
          droppable.dropped();
        }
      }
    }
  }
}
