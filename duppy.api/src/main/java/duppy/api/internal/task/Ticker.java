package duppy.api.internal.task;

import duppy.api.Handle;
import duppy.api.Tick;
import duppy.api.internal.queue.Job;
import duppy.api.internal.queue.LatenessSampler;
import duppy.api.internal.support.FullHeap;
import duppy.api.internal.support.FullStack;
import duppy.api.internal.support.Nanos;
import java.lang.invoke.VarHandle;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A periodic task. It sets its next timer only when a tick has ended, so ticks cannot overlap. */
public final class Ticker extends Job implements Handle {
  /** Hears when ticks wait and when they run. It must not block. */
  public interface Observer {
    /** Counts the ticks that are due and have not begun. */
    void countDue(int change);

    void queued();

    /**
     * Called after a tick, which could not begin before {@code freeNanos} for the one before it.
     */
    void ticked(
        Object priority, long periodNanos, long deadlineNanos, long freeNanos, long beganNanos);
  }

  private static final Consumer<Ticker> REPORT = Ticker::report;
  private static final Consumer<Ticker> SET_TIMER = Ticker::setTimer;

  private final Tasks tasks;
  private final Observer observer;
  private final long periodNanos;
  private final Tick.Missed missed;

  /** Null once cancelled or stopped. */
  private final AtomicReference<@Nullable Callable<?>> body = new AtomicReference<>();

  private final AtomicBoolean due = new AtomicBoolean();

  private long deadlineNanos;
  private long timerSetAtNanos;
  private @Nullable Tick tick;

  // Of the last tick, for its report.
  private long dueNanos;
  private long beganNanos;

  public Ticker(
      Tasks tasks, Observer observer, Object priority, Duration period, Tick.Missed missed) {
    super(priority, tasks.levelOf(priority));
    if (!period.isPositive()) {
      throw new IllegalArgumentException("The period must be positive, but is " + period + ".");
    }
    this.tasks = tasks;
    this.observer = observer;
    periodNanos = Nanos.of(period);
    this.missed = Objects.requireNonNull(missed, "missed");
  }

  public Handle start(Tick.Handler handler) {
    FullStack.requireRoom();
    Objects.requireNonNull(handler, "handler");
    Callable<Boolean> onTick =
        () -> {
          handler.onTick(Objects.requireNonNull(tick));
          return true;
        };
    body.set(tasks.wrap(priority, onTick));
    tasks.admission().admit(level);
    deadlineNanos = tasks.platform().nowNanos();
    setNextTimer();
    return this;
  }

  @Override
  public void run() {
    setDue(false);
    Callable<?> onTick = body.get();
    if (onTick == null) {
      return;
    }
    long now = tasks.platform().nowNanos();
    long missedNanos = deadlineNanos;
    long skipped = missed == Tick.Missed.SKIP ? (now - deadlineNanos) / periodNanos : 0;
    if (skipped > 0 && !LatenessSampler.isSample(this)) {
      // One run stands for the whole hold-up, so sampling must not miss it.
      tasks.dispatcher().lateness.record(level.rank, now - deadlineNanos, 1);
    }
    deadlineNanos += skipped * periodNanos;
    try {
      tick =
          new Tick(Duration.ofNanos(deadlineNanos), Duration.ofNanos(now - missedNanos), skipped);
      onTick.call();
    } catch (Throwable failure) {
      tasks.failures().report(priority, failure);
    }
    dueNanos = missedNanos;
    beganNanos = now;
    // The clock matters more than its report.
    FullHeap.report(REPORT, this);
    setNextTimer();
  }

  private void report() {
    observer.ticked(priority, periodNanos, dueNanos, timerSetAtNanos, beganNanos);
  }

  @Override
  public void fire(long atNanos) {
    setDue(true);
    tasks.dispatcher().enqueue(this, atNanos);
    observer.queued();
  }

  private void setDue(boolean now) {
    if (due.getAndSet(now) != now) {
      observer.countDue(now ? 1 : -1);
    }
  }

  @Override
  public boolean isPeriodic() {
    return true;
  }

  @Override
  public boolean cancel() {
    FullStack.requireRoomToEnd();
    if (body.getAndSet(null) == null) {
      return false;
    }
    tasks.admission().release(level);
    tasks.dispatcher().withdraw(this);
    setDue(false);
    return true;
  }

  @Override
  public void drop() {
    body.set(null);
  }

  private void setTimer() {
    timerSetAtNanos = tasks.platform().nowNanos();
    tasks.dispatcher().setTimer(this, deadlineNanos, timerSetAtNanos);
  }

  private void setNextTimer() {
    deadlineNanos = Nanos.after(deadlineNanos, periodNanos);
    FullHeap.untilDone(SET_TIMER, this);
    // Pairs with cancel(), which clears the body and then looks for the timer: one removes it.
    VarHandle.fullFence();
    if (body.get() == null) {
      tasks.dispatcher().cancelTimer(this);
    }
  }
}
