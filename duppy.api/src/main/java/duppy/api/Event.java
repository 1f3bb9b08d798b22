package duppy.api;

import duppy.api.internal.wait.Events;
import duppy.api.ivar.IVar;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.time.Duration;

/**
 * Something to wait for. Events are values: two that were made from the same argument are equal, so
 * {@code fired.contains(Event.read(channel))} tells what occurred.
 *
 * <p>A channel must be in non-blocking mode, and needs the module {@code duppy.io.nio}. A closed
 * channel counts as ready. A channel stays registered after a wait; {@code Io.deregister} lets it
 * go back to blocking mode.
 */
public sealed interface Event permits Events.Delay, Events.Deadline, Events.Ready, Events.Filled {
  /**
   * Occurs once {@code delay} has passed since the wait began; at once if it is not positive.
   *
   * @param delay how long to wait
   * @return the event
   */
  static Event delay(Duration delay) {
    return new Events.Delay(delay);
  }

  /**
   * Occurs once {@link Scheduler#now()} has reached {@code time}.
   *
   * @param time a time on the scheduler's clock
   * @return the event
   */
  static Event deadline(Duration time) {
    return new Events.Deadline(time);
  }

  /**
   * Occurs when {@code channel} has bytes to read or is at its end.
   *
   * @param channel a channel in non-blocking mode
   * @return the event
   */
  static Event read(SelectableChannel channel) {
    return new Events.Ready(channel, SelectionKey.OP_READ);
  }

  /**
   * Occurs when {@code channel} has room for more bytes.
   *
   * @param channel a channel in non-blocking mode
   * @return the event
   */
  static Event write(SelectableChannel channel) {
    return new Events.Ready(channel, SelectionKey.OP_WRITE);
  }

  /**
   * Occurs when {@code channel} has a connection to accept.
   *
   * @param channel a channel in non-blocking mode
   * @return the event
   */
  static Event accept(SelectableChannel channel) {
    return new Events.Ready(channel, SelectionKey.OP_ACCEPT);
  }

  /**
   * Occurs when the connect that {@code channel} began can be finished, or has failed.
   *
   * @param channel a channel in non-blocking mode
   * @return the event
   */
  static Event connect(SelectableChannel channel) {
    return new Events.Ready(channel, SelectionKey.OP_CONNECT);
  }

  /**
   * Occurs when {@code cell} has a value or a failure.
   *
   * @param cell the cell to watch
   * @return the event
   */
  static Event filled(IVar<?> cell) {
    return new Events.Filled(cell);
  }
}
