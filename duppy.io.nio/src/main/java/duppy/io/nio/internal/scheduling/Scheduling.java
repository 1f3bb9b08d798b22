package duppy.io.nio.internal.scheduling;

import duppy.api.Body;
import duppy.api.Event;
import duppy.api.Handle;
import duppy.api.Scheduler;
import duppy.api.Task;
import duppy.api.ivar.IVar;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A scheduler with the two priorities that sockets need, so that no other class has to know P. */
public record Scheduling<P>(Scheduler<P> scheduler, P quick, P slow) {
  /** As good as for ever, and safe to add to any time. */
  private static final Duration LONGEST = Duration.ofDays(100 * 365);

  /** Refuses nulls. */
  public Scheduling {
    Objects.requireNonNull(scheduler, "scheduler");
    Objects.requireNonNull(quick, "quick");
    Objects.requireNonNull(slow, "slow");
  }

  /** Returns the time at which {@code timeout}, which may be any duration, will have passed. */
  public Duration after(Duration timeout) {
    Duration bounded = timeout.compareTo(LONGEST) > 0 ? LONGEST : timeout;
    return scheduler.now().plus(bounded.isNegative() ? Duration.ZERO : bounded);
  }

  /** Returns whether {@code time} has come. */
  public boolean reached(Duration time) {
    return scheduler.now().compareTo(time) >= 0;
  }

  /**
   * Parks while {@code work} runs at the slow priority, until {@code deadline} at most. Work that
   * is late by then is cancelled: it never starts, or it runs on with nobody waiting for it.
   */
  public <T> Future<T> runStep(Callable<T> work, Duration deadline) {
    FutureTask<T> outcome = new FutureTask<>(work);
    IVar<Boolean> done = IVar.on(Runnable::run);
    Handle task = null;
    try {
      task =
          startSlowly(() -> {
            outcome.run();
            done.fill(true);
          });
      scheduler.await(Event.filled(done), Event.deadline(deadline));
    } finally {
      outcome.cancel(false);
      if (task != null) {
        task.cancel();
      }
    }
    return outcome;
  }

  /** Returns the task that will run {@code work}, or null if it had to be run before returning. */
  private @Nullable Handle startSlowly(Runnable work) {
    // A call runs in place only inside blocking, where the caller may hold the only worker or slot.
    Body<Thread, RuntimeException> whichThread = Thread::currentThread;
    if (!scheduler.call(quick, whichThread).equals(Thread.currentThread())) {
      try {
        return scheduler.submit(slow, work);
      } catch (RejectedExecutionException overloaded) {
        // The caller was let in and may finish. A call is never refused, but has no deadline.
      }
    }
    scheduler.call(
        slow,
        () -> {
          work.run();
          return true;
        });
    return null;
  }

  /** Hands {@code failure} to the scheduler's {@code onError}, by way of a task that throws it. */
  public void report(RuntimeException failure) {
    scheduler.submit(
        slow,
        () -> {
          throw failure;
        });
  }

  /**
   * Runs {@code action} if the scheduler stops before {@code over} is filled. A stop drops a task
   * unseen, but fails a computation's result. At the pending limit nobody is left to watch.
   */
  public void onStopBefore(IVar<?> over, Runnable action) {
    try {
      scheduler
          .spawn(quick, () -> scheduler.await(Event.filled(over)))
          .result()
          .addCallback(_ -> {}, _ -> action.run());
    } catch (RejectedExecutionException refused) {
      if (scheduler.executor(quick).isShutdown()) {
        action.run();
      }
    }
  }

  /** Runs {@code step} at the quick priority after {@code events}, then after those it returns. */
  public void repeat(List<Event> events, Function<List<Event>, List<Event>> step) {
    scheduler.add(round(events, step));
  }

  private Task<P> round(List<Event> events, Function<List<Event>, List<Event>> step) {
    return Task.of(
        quick,
        events,
        fired -> {
          List<Event> next = step.apply(fired);
          return next.isEmpty() ? List.of() : List.of(round(next, step));
        });
  }
}
