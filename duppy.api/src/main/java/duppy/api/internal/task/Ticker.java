package duppy.api.internal.task;

import duppy.api.Handle;
import duppy.api.Tick;
import duppy.api.internal.engine.Core;
import duppy.api.internal.ready.Job;
import duppy.api.internal.support.FullHeap;
import duppy.api.internal.support.Nanos;
import duppy.api.internal.thread.Seat;
import java.lang.invoke.VarHandle;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** A periodic task. It sets its next alarm only when a tick has ended, so ticks cannot overlap. */
public final class Ticker extends Job implements Handle {
  private final Core core;
  private final long periodNanos;
  private final Tick.Missed missed;

  /** Null once cancelled or stopped. */
  private final AtomicReference<@Nullable Callable<?>> body = new AtomicReference<>();

  private boolean counted;
  private long deadlineNanos;
  private @Nullable Tick tick;

  private Ticker(Core core, Object priority, long periodNanos, Tick.Missed missed) {
    super(priority, core.lanes.route(priority));
    this.core = core;
    this.periodNanos = periodNanos;
    this.missed = Objects.requireNonNull(missed, "missed");
  }

  public static Handle start(
      Core core, Object priority, Duration period, Tick.Missed missed, Tick.Handler handler) {
    Objects.requireNonNull(handler, "handler");
    if (!period.isPositive()) {
      throw new IllegalArgumentException("The period must be positive, but is " + period + ".");
    }
    Ticker ticker = new Ticker(core, priority, Nanos.of(period), missed);
    Callable<Boolean> onTick =
        () -> {
          handler.onTick(Objects.requireNonNull(ticker.tick));
          return true;
        };
    ticker.body.set(core.settings.wrap(priority, onTick));
    ticker.counted = core.admission.admit();
    ticker.deadlineNanos = core.host.nowNanos();
    ticker.setNextAlarm();
    return ticker;
  }

  @Override
  public void run(Seat seat) {
    Callable<?> onTick = body.get();
    if (onTick == null) {
      return;
    }
    long now = core.host.nowNanos();
    long skipped = missed == Tick.Missed.SKIP ? (now - deadlineNanos) / periodNanos : 0;
    if (skipped > 0 && readyStamp == 0) {
      // One run stands for the whole hold-up, so sampling must not miss it.
      core.lateness.record(route.rank, now - deadlineNanos, 1);
    }
    deadlineNanos += skipped * periodNanos;
    try {
      tick =
          new Tick(Duration.ofNanos(deadlineNanos), Duration.ofNanos(now - deadlineNanos), skipped);
      onTick.call();
    } catch (Throwable failure) {
      core.failures.report(priority, failure);
    }
    setNextAlarm();
  }

  @Override
  public boolean cancel() {
    if (body.getAndSet(null) == null) {
      return false;
    }
    if (counted) {
      core.admission.release();
    }
    core.dispatcher.withdraw(this);
    return true;
  }

  @Override
  public void drop() {
    body.set(null);
  }

  private void setNextAlarm() {
    deadlineNanos = Nanos.after(deadlineNanos, periodNanos);
    while (true) {
      try {
        core.dispatcher.setAlarm(this, deadlineNanos, core.host.nowNanos());
        break;
      } catch (OutOfMemoryError full) {
        FullHeap.pause();
      }
    }
    // Pairs with cancel(), which clears the body and then looks for the alarm: one removes it.
    VarHandle.fullFence();
    if (body.get() == null) {
      core.timers.remove(this);
    }
  }
}
