package duppy.io.nio.internal.stream;

import duppy.io.nio.internal.scheduling.Scheduling;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The idle timeout of one wait for the peer. It follows changes that are made during the wait. */
public final class IdleTimer {
  private final Scheduling<?> scheduling;
  private final Timeouts timeouts;
  private @Nullable Duration timeout;
  private @Nullable Duration expiry;

  /** Makes one that starts at the first call of {@link #expiry}. */
  public IdleTimer(Scheduling<?> scheduling, Timeouts timeouts) {
    this.scheduling = scheduling;
    this.timeouts = timeouts;
  }

  /** Makes this one that began at {@code time}, when the idle timeout was {@code then}. */
  void beganAt(Duration time, Duration then) {
    timeout = then;
    expiry = time.plus(Scheduling.bounded(then));
  }

  /**
   * Returns when the wait times out, or null if it never does. A new timeout counts from now, but a
   * shorter one never puts the expiry off.
   */
  public @Nullable Duration expiry() {
    Duration current = timeouts.idle();
    if (current == null) {
      expiry = null;
    } else if (timeout == null || expiry == null || current.compareTo(timeout) > 0) {
      expiry = scheduling.after(current);
    } else if (!current.equals(timeout)) {
      expiry = Scheduling.min(expiry, scheduling.after(current));
    }
    timeout = current;
    return expiry;
  }

  /** Returns whether the wait has timed out. */
  public boolean hasExpired() {
    Duration time = expiry();
    return time != null && scheduling.reached(time);
  }
}
