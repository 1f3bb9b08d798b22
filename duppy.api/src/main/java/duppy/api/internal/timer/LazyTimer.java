package duppy.api.internal.timer;

import duppy.api.internal.support.FullHeap;
import duppy.api.internal.support.Nanos;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A deadline that is put off far more often than it passes. Its timer stays where it is, and is
 * moved only when it fires. One owner at a time sets it. It may also expire for no reason.
 */
public final class LazyTimer {
  private static final Consumer<Alarm> EXPIRE_OR_FOLLOW = Alarm::expireOrFollow;

  private final TimerSetter timers;
  private final Runnable onExpiry;
  private final AtomicReference<@Nullable Alarm> alarm = new AtomicReference<>();
  private volatile long deadlineNanos = Nanos.NEVER;

  /** {@code onExpiry} must not run user code. */
  public LazyTimer(TimerSetter timers, Runnable onExpiry) {
    this.timers = timers;
    this.onExpiry = onExpiry;
  }

  /** Replaces the deadline. */
  public void set(long deadline, long nowNanos, int urgency) {
    // Write before looking. Pairs with an alarm, which takes itself away and then reads this.
    deadlineNanos = deadline;
    Alarm current = alarm.get();
    if (deadline != Nanos.NEVER
        && (current == null || current.atNanos > deadline || current.urgency != urgency)) {
      Alarm fresh = new Alarm(deadline, urgency);
      cancel(alarm.getAndSet(fresh));
      start(fresh, nowNanos);
    }
  }

  /** Takes the timer off. Any thread may. */
  public void clear() {
    deadlineNanos = Nanos.NEVER;
    cancel(alarm.getAndSet(null));
  }

  private void start(Alarm fresh, long nowNanos) {
    timers.setTimer(fresh, fresh.atNanos, nowNanos);
    // Whoever replaced it meanwhile may not have found it among the timers.
    if (!fresh.equals(alarm.get())) {
      cancel(fresh);
    }
  }

  private void cancel(@Nullable Alarm old) {
    if (old != null) {
      timers.cancelTimer(old);
    }
  }

  /** Each is set once, since one that is about to fire must not be set again. */
  private final class Alarm extends Timer {
    final long atNanos;
    final int urgency;

    Alarm(long atNanos, int urgency) {
      this.atNanos = atNanos;
      this.urgency = urgency;
    }

    @Override
    public int urgency() {
      return urgency;
    }

    @Override
    public void fire(long dueNanos) {
      if (!alarm.compareAndSet(this, null)) {
        return;
      }
      if (!FullHeap.attempt(EXPIRE_OR_FOLLOW, this)) {
        // The next wait must not count on an alarm that was never set.
        clear();
        onExpiry.run();
      }
    }

    private void expireOrFollow() {
      long deadline = deadlineNanos;
      if (deadline <= atNanos) {
        onExpiry.run();
      } else if (deadline != Nanos.NEVER) {
        follow(new Alarm(deadline, urgency));
      }
    }

    private void withdraw(Alarm mistaken) {
      if (alarm.compareAndSet(mistaken, null)) {
        cancel(mistaken);
        // The owner may have counted on it in between.
        if (deadlineNanos != Nanos.NEVER) {
          onExpiry.run();
        }
      }
    }

    private void follow(Alarm later) {
      if (alarm.compareAndSet(null, later)) {
        start(later, atNanos);
        // A clear or an earlier deadline may have come since this one was read, and missed this.
        long deadline = deadlineNanos;
        if (deadline == Nanos.NEVER || deadline < later.atNanos) {
          withdraw(later);
        }
      }
    }
  }
}
