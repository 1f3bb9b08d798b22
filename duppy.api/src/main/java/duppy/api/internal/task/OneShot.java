package duppy.api.internal.task;

import duppy.api.Handle;
import duppy.api.internal.queue.Job;
import duppy.api.internal.queue.PriorityLevel;
import duppy.api.internal.runner.Droppable;
import duppy.api.internal.runner.Failures;
import duppy.api.internal.support.FullStack;
import duppy.api.internal.support.Nanos;
import duppy.api.internal.worker.Dispatcher;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import org.jspecify.annotations.Nullable;

/** A body that runs once, now or after a delay. It is its own timer, queue node and handle. */
@SuppressWarnings("ReferenceEquality") // CANCELLED is a marker.
public sealed class OneShot extends Job implements Handle {
  private static final AtomicReferenceFieldUpdater<OneShot, @Nullable Runnable> BODY =
      AtomicReferenceFieldUpdater.newUpdater(OneShot.class, Runnable.class, "body");
  private static final Runnable CANCELLED = new FutureTask<>(() -> false);

  final Tasks tasks;

  // the body -> null        by the thread that runs it
  // the body -> CANCELLED   by a cancel or a stop
  @SuppressWarnings("UnusedVariable") // Read through BODY.
  private volatile @Nullable Runnable body;

  /** Makes a task that is already wrapped, and that no limit refuses. */
  public OneShot(Tasks tasks, Object priority, PriorityLevel level, Runnable body) {
    super(priority, level);
    this.tasks = tasks;
    BODY.lazySet(this, body);
  }

  public OneShot startAfter(long delayNanos) {
    if (delayNanos <= 0) {
      fire(Dispatcher.NOW);
    } else {
      long now = tasks.platform().nowNanos();
      tasks.dispatcher().setTimer(this, Nanos.after(now, delayNanos), now);
    }
    return this;
  }

  @Override
  public void fire(long deadlineNanos) {
    tasks.dispatcher().enqueue(this, deadlineNanos);
  }

  @Override
  public void run() {
    Runnable claimed = claim(null);
    if (claimed != null) {
      claimed.run();
    }
  }

  @Override
  public boolean cancel() {
    FullStack.requireRoomToEnd();
    return withdraw();
  }

  /** Cancels it, for a caller that has made sure of room on its stack. */
  public boolean withdraw() {
    if (claim(CANCELLED) != null) {
      tasks.dispatcher().withdraw(this);
    }
    return isCancelled();
  }

  @Override
  public void drop() {
    Runnable dropped = unwrapped(claim(CANCELLED));
    if (dropped instanceof Future<?> future) {
      tasks.unwinder().add(_ -> future.cancel(false));
    } else if (dropped instanceof Droppable droppable) {
      OneShot notice = new OneShot(tasks, priority, level, droppable::dropped);
      tasks
          .unwinder()
          .add(
              droppable.runsCallbacks()
                  ? runner -> runner.execute(notice, false)
                  : _ -> notice.run());
    }
  }

  @Override
  public boolean isPeriodic() {
    return unwrapped(body) instanceof Droppable own && own.isPeriodic();
  }

  private static @Nullable Runnable unwrapped(@Nullable Runnable body) {
    return body instanceof Wrapped wrapped ? wrapped.original : body;
  }

  public boolean isCancelled() {
    return body == CANCELLED;
  }

  /** Returns the body to the one caller that decides its fate. */
  @Nullable Runnable claim(@Nullable Runnable fate) {
    Runnable seen = body;
    return seen != null && seen != CANCELLED && BODY.compareAndSet(this, seen, fate) ? seen : null;
  }

  /** A task that counts towards {@code maxPending} until it starts or is cancelled. */
  static final class Counted extends OneShot {
    Counted(Tasks tasks, Object priority, PriorityLevel level, Runnable body) {
      super(tasks, priority, level, body);
    }

    @Override
    @Nullable Runnable claim(@Nullable Runnable fate) {
      Runnable claimed = super.claim(fate);
      if (claimed != null) {
        tasks.admission().release(level);
      }
      return claimed;
    }
  }

  /** A later run of a series. A drain knows it for that even while it runs and has no body. */
  static final class Periodic extends OneShot {
    Periodic(Tasks tasks, Object priority, PriorityLevel level, Runnable body) {
      super(tasks, priority, level, body);
    }

    @Override
    public boolean isPeriodic() {
      return true;
    }
  }

  record Wrapped(Failures failures, Object priority, Runnable original, Callable<?> wrapped)
      implements Runnable {
    @Override
    public void run() {
      try {
        wrapped.call();
      } catch (Exception failure) {
        failures.report(priority, failure);
      } finally {
        // The wrapper may never have called it. To one that has run, this does nothing.
        if (original instanceof Droppable droppable) {
          droppable.dropped();
        }
      }
    }
  }
}
