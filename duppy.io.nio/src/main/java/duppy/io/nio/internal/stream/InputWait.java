package duppy.io.nio.internal.stream;

import duppy.api.Event;
import duppy.api.internal.library.ReusableWait;
import duppy.io.nio.internal.scheduling.Scheduling;
import java.time.Duration;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The reader's shortcut for waiting on a socket, which allocates nothing and sets no timer. */
final class InputWait implements LongSupplier {
  private final Scheduling<?> scheduling;
  private final Timeouts timeouts;
  private volatile @Nullable ReusableWait reused;

  // Used by the reader alone.
  private boolean asked;

  /** The idle timeout under which the last call waited, if it had one. */
  private @Nullable Duration idle;

  InputWait(Scheduling<?> scheduling) {
    this.scheduling = scheduling;
    timeouts = new Timeouts(scheduling, this::wake);
  }

  Timeouts timeouts() {
    return timeouts;
  }

  /**
   * Returns true if {@code ready} has occurred. Otherwise the caller must wait in the usual way.
   */
  boolean tryAwait(Event ready) {
    if (!asked) {
      asked = true;
      reused = scheduling.reusableWait();
    }
    idle = null;
    ReusableWait wait = reused;
    return wait != null && wait.tryAwait(ready, this);
  }

  /** Returns the timeout of the wait that is beginning, in nanoseconds. */
  @Override
  public long getAsLong() {
    idle = timeouts.idle();
    long nanos = idle == null ? Long.MAX_VALUE : Scheduling.bounded(idle).toNanos();
    Duration deadline = timeouts.deadline();
    return deadline == null
        ? nanos
        : Math.clamp(deadline.toNanos() - scheduling.scheduler().now().toNanos(), 0, nanos);
  }

  /** Returns the idle timer with which to go on, after {@link #tryAwait} has returned false. */
  IdleTimer idleTimer() {
    IdleTimer timer = new IdleTimer(scheduling, timeouts);
    ReusableWait wait = reused;
    if (wait != null && idle != null) {
      timer.beganAt(wait.began(), idle);
    }
    return timer;
  }

  /** Ends a wait in progress, and takes off its timer. Any thread may. */
  void wake() {
    ReusableWait wait = reused;
    if (wait != null) {
      wait.wake();
    }
  }
}
