package duppy.api.internal.library;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.SelectableChannel;
import java.util.function.Predicate;

/**
 * Tells when channels are ready. One thread at a time polls or calls {@link #close}, though not
 * always the same one; any thread may call the rest, also during a poll.
 *
 * <p>A closed channel counts as ready. A channel that nobody watches must not keep ending polls.
 */
public interface Poller extends Closeable {
  /**
   * Runs {@code onReady} once, when {@code channel} is ready. It is short, never blocks, and may be
   * run before this returns. All watchers of one channel and operation are told.
   *
   * @param channel in non-blocking mode; may be closed
   * @param operation one {@code SelectionKey.OP_} bit that the channel supports
   * @param onReady the watcher, which also identifies the watch
   * @return whether a poll in progress must be woken to see this watch
   */
  boolean watch(SelectableChannel channel, int operation, Runnable onReady);

  /**
   * Forgets a watch, if it has not yet been told.
   *
   * @param channel the channel given to {@link #watch}
   * @param onReady the watcher given with it
   */
  void unwatch(SelectableChannel channel, Runnable onReady);

  /**
   * Tells the watchers of a channel that has just been closed.
   *
   * @param channel the closed channel
   * @return whether this poller holds its descriptor until the next poll
   */
  boolean closed(SelectableChannel channel);

  /**
   * Tells the watchers of the channels that are ready. Polled twice a second or more, it notices
   * within a second a channel that was closed behind its back.
   *
   * @param timeoutMillis how long to block if none is ready; 0 does not block
   * @return whether any watcher was told
   * @throws IOException if the system's selector fails
   */
  boolean poll(long timeoutMillis) throws IOException;

  /**
   * Polls without blocking for some of the watchers, while the channels of many others stay ready.
   * It may tell others too, and after a change of {@code wanted} it may take a few calls to find
   * them all. By default it is {@code poll(0)}.
   *
   * @param wanted picks watchers; it is quick, and the same object for as long as it picks the same
   * @return whether any watcher was told
   * @throws IOException if the system's selector fails
   */
  default boolean pollAmong(Predicate<Runnable> wanted) throws IOException {
    return poll(0);
  }

  /** Makes the poll in progress return, or else the next one. Harmless after {@link #close}. */
  void wakeUp();
}
