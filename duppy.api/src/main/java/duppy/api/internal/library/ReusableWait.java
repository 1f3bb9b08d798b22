package duppy.api.internal.library;

import duppy.api.Event;
import java.time.Duration;
import java.util.function.LongSupplier;

/**
 * A computation's wait for one channel, which costs no memory and no timer when it is repeated. It
 * is a shortcut, to be tried before {@link duppy.api.Scheduler#await}. One caller at a time waits,
 * and any thread may call the rest.
 */
public interface ReusableWait {
  /**
   * Parks until {@code event} occurs, if the caller is a computation that can park and the event is
   * a channel's. Its timer is left in place for the next call.
   *
   * @param event the same object each time, or there is no gain
   * @param timeoutNanos asked once, when a {@link #wake} can no longer be missed; {@code
   *     Long.MAX_VALUE} for none
   * @return true if the event occurred; false after the timeout or a {@code wake}, if the caller
   *     cannot wait this way, and now and then for no reason
   * @throws duppy.api.Cancelled if the caller is cancelled while it is parked
   */
  boolean tryAwait(Event event, LongSupplier timeoutNanos);

  /** {@return the time, on the scheduler's clock, from which the last timeout was counted} */
  Duration began();

  /** Ends the wait in progress, if there is one, and takes off the timer. */
  void wake();
}
