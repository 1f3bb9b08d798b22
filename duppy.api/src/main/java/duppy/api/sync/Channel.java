package duppy.api.sync;

import duppy.api.Scheduler;
import duppy.api.internal.engine.Engine;
import java.time.Duration;
import java.util.Optional;

/**
 * Passes messages in order, and makes senders wait while it is full. The most urgent waiter is
 * served first, on either side. A send happens-before the receive of its message.
 *
 * <p>A message is in the channel exactly if its send returned normally and no receive has returned
 * it, whatever cancel or timeout raced with them. One that was handed to a receiver which was then
 * cancelled goes back to the front, even beyond the capacity.
 *
 * @param <T> the type of the messages, which may not be null
 */
public interface Channel<T> extends AutoCloseable {
  /**
   * {@return a new channel}
   *
   * @param <T> the type of the messages
   * @param scheduler the scheduler whose work waits for it
   * @param capacity how many messages it holds, 0 or more; with 0, a sender waits for a receiver
   */
  static <T> Channel<T> bounded(Scheduler<?> scheduler, int capacity) {
    return Engine.syncOf(scheduler).newChannel(capacity);
  }

  /**
   * Sends a message, and waits for room if there is none.
   *
   * @param message what to send
   * @throws Closed if the channel is closed before there is room
   */
  void send(T message);

  /**
   * {@return whether it sent the message} It never waits, and so works anywhere.
   *
   * @param message what to send
   * @throws Closed if the channel is closed
   */
  boolean trySend(T message);

  /**
   * {@return whether it sent the message within {@code timeout}}
   *
   * @param message what to send
   * @param timeout the longest to wait
   * @throws Closed if the channel is closed before there is room
   */
  boolean trySend(T message, Duration timeout);

  /** {@return the next message, or nothing at the end} It waits for one or the other. */
  Optional<T> receive();

  /** {@return the next message, if there is one} It never waits, and so works anywhere. */
  Optional<T> tryReceive();

  /**
   * {@return the next message, or nothing at the end or after {@code timeout}}
   *
   * @param timeout the longest to wait
   */
  Optional<T> tryReceive(Duration timeout);

  /** {@return whether the channel is closed and has no message left} Once true, it stays so. */
  boolean atEnd();

  /**
   * Makes every send fail, also those that wait. Receivers get what is left, and then the end. It
   * works anywhere, and later calls do nothing.
   */
  @Override
  void close();

  /** Thrown by a send to a closed channel. The message was not sent. */
  final class Closed extends IllegalStateException {
    private static final long serialVersionUID = 1;

    /** Makes one. */
    public Closed() {
      super("The channel is closed, so the message was not sent.");
    }
  }
}
