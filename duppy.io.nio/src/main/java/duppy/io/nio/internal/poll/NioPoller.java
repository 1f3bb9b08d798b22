package duppy.io.nio.internal.poll;

import duppy.api.spi.Poller;
import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One selector, and the watchers of each channel that is registered with it. */
final class NioPoller implements Poller {
  private static final long SWEEP_GAP_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

  private final Selector selector;

  /** Outlives the selector's own keys, which a select drops as soon as their channel is closed. */
  private final Map<SelectableChannel, Watchers> channels = new ConcurrentHashMap<>();

  private final Consumer<SelectionKey> onSelected = this::selected;

  // Only the polling thread touches these three.
  private boolean blocking;
  private boolean told;
  private long nextSweepNanos = System.nanoTime();

  NioPoller(Selector selector) {
    this.selector = selector;
  }

  @Override
  public boolean watch(SelectableChannel channel, int operation, Runnable onReady) {
    Watchers watchers = hasNoConnectToAwait(channel, operation) ? null : watchersOf(channel);
    if (watchers == null) {
      onReady.run();
      return false;
    }
    return watchers.add(operation, onReady);
  }

  private static boolean hasNoConnectToAwait(SelectableChannel channel, int operation) {
    return operation == SelectionKey.OP_CONNECT
        && channel instanceof SocketChannel socket
        && !socket.isConnectionPending();
  }

  /** Returns null if the channel or this poller is closed. */
  private @Nullable Watchers watchersOf(SelectableChannel channel) {
    Watchers known = channels.get(channel);
    return known != null ? known : channels.computeIfAbsent(channel, this::register);
  }

  private @Nullable Watchers register(SelectableChannel channel) {
    try {
      SelectionKey key = channel.register(selector, 0);
      Watchers watchers = new Watchers(key);
      key.attach(watchers);
      return watchers;
    } catch (ClosedChannelException | ClosedSelectorException closed) {
      return null;
    }
  }

  @Override
  public void unwatch(SelectableChannel channel, Runnable onReady) {
    Watchers watchers = channels.get(channel);
    if (watchers != null) {
      watchers.remove(onReady);
    }
  }

  @Override
  public boolean closed(SelectableChannel channel) {
    Watchers watchers = channels.remove(channel);
    if (watchers == null) {
      return channel.keyFor(selector) != null;
    }
    watchers.tellAll();
    // Even with the key gone, the select that dropped it may not have closed the descriptor yet.
    return selector.isOpen();
  }

  @Override
  public boolean poll(long timeoutMillis) throws IOException {
    told = false;
    blocking = timeoutMillis != 0;
    if (blocking) {
      selector.select(onSelected, timeoutMillis);
    } else {
      selector.selectNow(onSelected);
    }
    if (selector.keys().size() != channels.size()) {
      sweepIfDue();
    }
    return told;
  }

  private void selected(SelectionKey key) {
    told |= ((Watchers) key.attachment()).tellReady(blocking);
  }

  /** Finds the channels closed behind our back. The gap keeps a run of closes from a scan each. */
  private void sweepIfDue() {
    long nowNanos = System.nanoTime();
    if (nowNanos - nextSweepNanos < 0) {
      return;
    }
    nextSweepNanos = nowNanos + SWEEP_GAP_NANOS;
    channels.forEach((channel, watchers) -> {
      if (!channel.isOpen()) {
        channels.remove(channel);
        told |= watchers.tellAll();
      }
    });
  }

  @Override
  public void wakeUp() {
    selector.wakeup();
  }

  @Override
  public void close() throws IOException {
    try {
      selector.close();
    } finally {
      channels.values().forEach(Watchers::tellAll);
      channels.clear();
    }
  }
}
