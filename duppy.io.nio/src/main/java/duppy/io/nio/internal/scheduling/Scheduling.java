package duppy.io.nio.internal.scheduling;

import duppy.api.Cancelled;
import duppy.api.Event;
import duppy.api.Handle;
import duppy.api.Scheduler;
import duppy.api.Task;
import duppy.api.internal.engine.Engine;
import duppy.api.internal.library.ReusableWait;
import duppy.api.internal.library.SchedulerSupport;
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
  /** Longer timeouts are cut to this, so that adding one to a time cannot overflow. */
  private static final Duration LONGEST = Duration.ofDays(100 * 365);

  /** Refuses nulls. */
  public Scheduling {
    Objects.requireNonNull(scheduler, "scheduler");
    Objects.requireNonNull(quick, "quick");
    Objects.requireNonNull(slow, "slow");
  }

  /** Returns the shorter duration or the earlier time. */
  public static Duration min(Duration one, Duration other) {
    return one.compareTo(other) <= 0 ? one : other;
  }

  /** Returns the time at which {@code timeout}, which may be any duration, will have passed. */
  public Duration after(Duration timeout) {
    return scheduler.now().plus(bounded(timeout));
  }

  /** Returns {@code timeout}, cut so that it is not negative and fits a count of nanoseconds. */
  public static Duration bounded(Duration timeout) {
    return timeout.isNegative() ? Duration.ZERO : min(timeout, LONGEST);
  }

  /** Returns null for a scheduler that has none, such as a mock. */
  public @Nullable ReusableWait reusableWait() {
    SchedulerSupport<P> support = supportIfAny();
    return support == null ? null : support.reusableWait();
  }

  /** Returns null for a mock. */
  public @Nullable SchedulerSupport<P> supportIfAny() {
    try {
      return support();
    } catch (IllegalArgumentException notAnEngine) {
      return null;
    }
  }

  /** Parks until one of the events. A Threaded task blocks, or it would fail only when it waits. */
  public List<Event> await(Event... events) {
    SchedulerSupport<P> support = Thread.currentThread().isVirtual() ? null : supportIfAny();
    return support != null && support.inBlockingSection()
        ? support.blockUntil(events)
        : scheduler.await(events);
  }

  /** Returns whether {@code time} has come. */
  public boolean reached(Duration time) {
    return scheduler.now().compareTo(time) >= 0;
  }

  /** Returns whether the caller may hold the only worker or slot, and so cannot wait for a step. */
  public boolean inBlockingSection() {
    return support().inBlockingSection();
  }

  /**
   * Parks while {@code work} runs in the slow priority's class at the caller's rank, until {@code
   * deadline} at most. Work that is late by then is cancelled: it never starts, or it runs on with
   * nobody waiting for it. Inside a blocking section the work runs in place.
   */
  public <T> Future<T> runStep(Callable<T> work, Duration deadline) {
    FutureTask<T> outcome = new FutureTask<>(work);
    if (inBlockingSection()) {
      runUnlocked(outcome);
      return outcome;
    }
    IVar<Boolean> done = IVar.on(Runnable::run);
    Handle step =
        submitStep(() -> {
          runUnlocked(outcome);
          done.fill(true);
        });
    try {
      scheduler.await(Event.filled(done), Event.deadline(deadline));
    } finally {
      outcome.cancel(false);
      step.cancel();
    }
    return outcome;
  }

  /** The {@code threads} pool would otherwise run nothing else while the work blocks. */
  private void runUnlocked(Runnable work) {
    scheduler.unlocked(() -> {
      work.run();
      return true;
    });
  }

  private Handle submitStep(Runnable step) {
    try {
      return support().submitStep(slow, step);
    } catch (RejectedExecutionException stopped) {
      throw new Cancelled("The scheduler stopped.");
    }
  }

  /** Gives {@code failure} to {@code onError} in a step, because that handler may block. */
  public void report(RuntimeException failure) {
    submitStep(() -> reportInPlace(failure));
  }

  /** Gives {@code failure} to {@code onError} on the calling thread. */
  public void reportInPlace(Throwable failure) {
    support().report(slow, failure);
  }

  /** Runs {@code action} if the scheduler stops before {@code over} is filled. */
  public void onStopBefore(IVar<?> over, Runnable action) {
    Handle pending = support().onStop(action);
    over.addCallback(_ -> pending.cancel());
  }

  /**
   * Runs {@code handler} at the quick priority after {@code events}, then after those it returns.
   */
  public void repeat(List<Event> events, Function<List<Event>, List<Event>> handler) {
    support().addStep(task(events, handler));
  }

  private Task<P> task(List<Event> events, Function<List<Event>, List<Event>> handler) {
    return Task.of(
        quick,
        events,
        fired -> {
          List<Event> next = handler.apply(fired);
          return next.isEmpty() ? List.of() : List.of(task(next, handler));
        });
  }

  /** This is not kept in a field, because a mock scheduler has none and must still make an Io. */
  public SchedulerSupport<P> support() {
    return Engine.supportOf(scheduler);
  }
}
