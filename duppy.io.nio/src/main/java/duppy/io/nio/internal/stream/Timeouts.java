package duppy.io.nio.internal.stream;

import duppy.api.Event;
import duppy.api.ivar.IVar;
import duppy.io.nio.internal.scheduling.Scheduling;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A connection's idle timeout and deadline, and the signal that wakes its waits on a change. */
public final class Timeouts {
  private final Scheduling<?> scheduling;

  // These are written under this object's lock, and read without it. Null means none.
  private volatile @Nullable Duration idle;
  private volatile @Nullable Duration deadline;

  /** All waits share this until a change fills it, so a wait seldom makes one. */
  private volatile @Nullable IVar<Boolean> change;

  private final Runnable onChange;

  /** {@code onChange} wakes the waits that do not use {@link #nextChange}. */
  Timeouts(Scheduling<?> scheduling, Runnable onChange) {
    this.onChange = onChange;
    this.scheduling = scheduling;
  }

  /** Null removes the timeout. */
  public synchronized void setIdle(@Nullable Duration timeout) {
    if (!Objects.equals(timeout, idle)) {
      idle = timeout;
      signalChange();
    }
  }

  /** Null removes the deadline. */
  public synchronized void setDeadline(@Nullable Duration fromNow) {
    Duration before = deadline;
    Duration time = fromNow == null ? null : scheduling.after(fromNow);
    deadline = time;
    // A later deadline wakes nobody. A wait finds it when the old one passes, and then goes on.
    if (time != null && (before == null || time.compareTo(before) < 0)) {
      signalChange();
    }
  }

  private void signalChange() {
    onChange.run();
    IVar<Boolean> awaited = change;
    if (awaited != null) {
      change = null;
      awaited.fill(true); // This only ends waits, and runs no user code.
    }
  }

  /**
   * Returns an event that occurs when a wait must read the timeouts again. Call this before reading
   * them. It pairs with the setters, which write before they signal, so no change is missed.
   */
  public Event nextChange() {
    IVar<Boolean> current = change;
    return Event.filled(current != null ? current : newChange());
  }

  private synchronized IVar<Boolean> newChange() {
    IVar<Boolean> current = Objects.requireNonNullElseGet(change, () -> IVar.on(Runnable::run));
    change = current;
    return current;
  }

  @Nullable Duration idle() {
    return idle;
  }

  @Nullable Duration deadline() {
    return deadline;
  }

  boolean pastDeadline() {
    Duration time = deadline;
    return time != null && scheduling.reached(time);
  }
}
