package duppy.api.internal.executor;

import java.util.concurrent.Callable;
import java.util.concurrent.Delayed;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.RunnableScheduledFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The future of a delayed or periodic body. Each run of it is a command of its own. */
final class TimedFuture<V extends @Nullable Object> extends CommandFuture<V>
    implements RunnableScheduledFuture<V> {
  /** How the next run's deadline is found. */
  enum Repeat {
    NEVER,
    AT_FIXED_RATE,
    WITH_FIXED_DELAY
  }

  /** About 146 years, which keeps the difference of any two deadlines within a long. */
  private static final long MAX_DELAY_NANOS = Long.MAX_VALUE / 2;

  private final PriorityExecutor executor;
  private final Repeat repeat;
  private final long periodNanos;
  private volatile long deadlineNanos;

  TimedFuture(PriorityExecutor executor, Callable<V> callable, Repeat repeat, long periodNanos) {
    super(callable);
    this.executor = executor;
    this.repeat = repeat;
    this.periodNanos = Math.min(periodNanos, MAX_DELAY_NANOS);
  }

  /** Asks for the first run, and returns this future. */
  TimedFuture<V> startAfter(long delayNanos) {
    long delay = Math.clamp(delayNanos, 0, MAX_DELAY_NANOS);
    deadlineNanos = executor.tasks.platform().nowNanos() + delay;
    executor.start(this, delay, false);
    return this;
  }

  @Override
  public void run() {
    if (!isPeriodic()) {
      super.run();
    } else if (runAndReset()) {
      scheduleNextRun();
    } else if (state() == State.FAILED) {
      // Hardly anyone asks a periodic future for its result, and the ticks have just ended.
      executor.tasks.failures().report(executor.priority, exceptionNow());
    }
  }

  private void scheduleNextRun() {
    long now = executor.tasks.platform().nowNanos();
    long next = (repeat == Repeat.AT_FIXED_RATE ? deadlineNanos : now) + periodNanos;
    deadlineNanos = next;
    try {
      executor.start(this, Math.max(0, next - now), true);
    } catch (RejectedExecutionException shutDown) {
      cancel(false);
    } catch (RuntimeException | Error failure) {
      // The application's wrapper or classifier threw, so there will be no next run.
      setException(failure);
      throw failure;
    }
  }

  @Override
  public boolean isPeriodic() {
    return repeat != Repeat.NEVER;
  }

  @Override
  public long getDelay(TimeUnit unit) {
    return unit.convert(deadlineNanos - executor.tasks.platform().nowNanos(), TimeUnit.NANOSECONDS);
  }

  @Override
  public int compareTo(Delayed other) {
    if (other instanceof TimedFuture<?> timed && timed.executor.equals(executor)) {
      return Long.signum(deadlineNanos - timed.deadlineNanos);
    }
    return Long.compare(getDelay(TimeUnit.NANOSECONDS), other.getDelay(TimeUnit.NANOSECONDS));
  }
}
