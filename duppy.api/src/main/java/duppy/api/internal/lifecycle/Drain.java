package duppy.api.internal.lifecycle;

import duppy.api.internal.platform.Platform;
import duppy.api.internal.queue.Job;
import duppy.api.internal.runner.Runner;
import duppy.api.internal.runner.TickGate;
import duppy.api.internal.support.Nanos;
import duppy.api.internal.worker.Shared;
import duppy.api.internal.worker.Workers;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/**
 * Waits until the accepted work has finished, and then stops.
 *
 * <p>Tasks pay nothing to be counted, so this looks for them. A look can miss a job that is between
 * two queues. So once a look finds nothing, ticks are held back, and the drain is over when a
 * second look finds nothing either while no thread that could hold a job has stirred.
 */
public final class Drain {
  /** How long past its deadline a drain that finds no work waits for the workers to rest. */
  private static final long SETTLING_NANOS = 20 * Nanos.MILLI;

  private static final long STIRRING = Workers.STIRRING;

  private final Shutdown parts;
  private final Lifecycle lifecycle;

  private final TickGate ticks;
  private final Shared shared;
  private final BooleanSupplier hasUserThreads;
  private volatile boolean finished;

  public Drain(Lifecycle lifecycle, BooleanSupplier hasUserThreads) {
    this.lifecycle = lifecycle;
    parts = lifecycle.shutdown;
    shared = parts.shared();
    ticks = parts.workers().threads.context.ticks();
    this.hasUserThreads = hasUserThreads;
  }

  /** Returns whether all finished. */
  public boolean run(long deadlineNanos) {
    lifecycle.beginDrain();
    Runner caller = Runner.current(shared.state());
    if (caller == null) {
      awaitRestThenStop(deadlineNanos);
      return finished;
    }
    // The caller would wait for itself.
    if (!shared.state().isClosed()) {
      parts.spares().execute(_ -> awaitRestThenStop(deadlineNanos));
    }
    return false;
  }

  private void awaitRestThenStop(long deadlineNanos) {
    boolean interrupted = false;
    try {
      while (!shared.state().isClosed() && !isOver(deadlineNanos)) {
        interrupted |= Thread.interrupted();
        long now = shared.platform().nowNanos();
        long wakeAt = now < deadlineNanos ? deadlineNanos : deadlineNanos + SETTLING_NANOS;
        shared.platform().park(wakeAt, Platform.Pause.WATCHING);
      }
      // The stop comes first, so that it drops the ticks that were held.
      lifecycle.beginStop(Nanos.NEVER);
    } finally {
      ticks.open(parts.dispatcher()::putBack);
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
    lifecycle.stop(deadlineNanos);
  }

  private boolean isOver(long deadlineNanos) {
    long overdue = shared.platform().nowNanos() - deadlineNanos;
    boolean started = shared.state().wasStarted();
    if (findsWork(deadlineNanos)) {
      ticks.open(parts.dispatcher()::putBack);
      return overdue >= 0 || !started;
    }
    ticks.close();
    long mark = restMark();
    if (!started
        || (mark != STIRRING
            && !findsWork(deadlineNanos)
            && restMark() == mark
            && !shared.state().isClosed())) {
      finished = true;
    }
    return finished || overdue >= SETTLING_NANOS;
  }

  /** Returns a number that changes whenever a thread which may hold a job has been at work. */
  private long restMark() {
    long mark = lifecycle.eventLoop.expiries();
    if (mark % 2 != 0) {
      return STIRRING;
    }
    long workers = parts.workers().restMark();
    return workers == STIRRING || hasUserThreads.getAsBoolean() ? STIRRING : mark + workers;
  }

  private boolean findsWork(long deadlineNanos) {
    Predicate<Job> isWork = job -> !job.isPeriodic();
    return parts.workers().threads.runners().stream()
            .map(Runner::running)
            .filter(Objects::nonNull)
            .anyMatch(isWork)
        || hasUserThreads.getAsBoolean()
        || shared.chooser().anyMatch(isWork)
        || parts.workers().anyImmediateJob(isWork)
        || parts.admission().registered().stream()
            .anyMatch(work -> work.holdsUpDrain(deadlineNanos))
        || shared
            .timers()
            .anyDueBy(deadlineNanos, timer -> timer instanceof Job job && isWork.test(job));
  }
}
