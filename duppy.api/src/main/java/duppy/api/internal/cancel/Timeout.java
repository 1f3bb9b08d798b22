package duppy.api.internal.cancel;

import duppy.api.Body;
import duppy.api.Cancelled;
import duppy.api.internal.platform.Platform;
import duppy.api.internal.support.Nanos;
import duppy.api.internal.wait.Waits;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** A region that is cancelled at a deadline. */
public final class Timeout extends TimedRegion {

  private final Waits waits;
  private final byte urgency;

  private Timeout(Regions regions, Waits waits, int urgency, long deadlineNanos) {
    super(regions, deadlineNanos);
    this.waits = waits;
    this.urgency = (byte) urgency;
  }

  public static <T extends @Nullable Object, X extends Exception> T run(
      Regions regions, Waits waits, int urgency, Duration timeout, Body<T, X> body)
      throws X, TimeoutException {
    long now = waits.platform().nowNanos();
    Timeout region = new Timeout(regions, waits, urgency, Nanos.after(now, Nanos.of(timeout)));
    T value;
    region.enter();
    try {
      if (region.deadlineNanos <= now) {
        region.fire(now);
      } else {
        waits.dispatcher().setTimer(region, region.deadlineNanos, now);
      }
      value = body.run();
    } catch (Throwable failure) {
      boolean interrupted = region.end();
      if (region.cause() == Cause.TIMEOUT
          && (failure instanceof Cancelled || (interrupted && failure instanceof Exception))) {
        region.throwTimeout(timeout, failure);
      }
      throw failure;
    }
    region.end();
    return value;
  }

  /** Returns whether a timeout had interrupted the caller. */
  private boolean end() {
    leave();
    if (waits.dispatcher().cancelTimer(this)) {
      return false;
    }
    cancelSuccessor();
    boolean interrupted = regions.clearInterrupt();
    // The interrupt may also have stood for a timeout around this one.
    regions.owner.deliverCancel();
    return interrupted;
  }

  /** A cancel from further out, or a stop, goes on to whoever it belongs to. */
  private void throwTimeout(Duration timeout, Throwable failure) throws TimeoutException {
    Cause around = regions.cause();
    if (failure instanceof Cancelled cancelled) {
      if (around != Cause.NONE || waits.state().isClosed()) {
        throw cancelled;
      }
    } else if (around != Cause.NONE) {
      Cancelled cancelled = Regions.cancellation(around);
      cancelled.addSuppressed(failure);
      throw cancelled;
    }
    TimeoutException timedOut = new TimeoutException("It did not end within " + timeout + ".");
    Throwable[] causes =
        failure instanceof Cancelled ? failure.getSuppressed() : new Throwable[] {failure};
    if (causes.length > 0) {
      timedOut.initCause(causes[0]);
      Arrays.stream(causes).skip(1).forEach(timedOut::addSuppressed);
    }
    throw timedOut;
  }

  @Override
  public int urgency() {
    return urgency;
  }

  @Override
  public void fire(long deadline) {
    cancel(Cause.TIMEOUT);
  }

  @Override
  Platform platform() {
    return waits.platform();
  }
}
