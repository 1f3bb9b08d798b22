package duppy.io.nio.internal.poll;

import duppy.api.internal.library.Poller;
import java.io.IOException;
import java.nio.channels.IllegalBlockingModeException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One selector, and the watchers of each channel that is registered with it. */
final class NioPoller implements Poller {
  private static final long SWEEP_GAP_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

  private static final long SIDE_LINGER_NANOS = TimeUnit.SECONDS.toNanos(10);

  private final Selector selector;

  /** It exists from a call of {@link #pollAmong} until none has come for a while. */
  private volatile @Nullable SideSelector side;

  private final Supplier<@Nullable SideSelector> currentSide = this::side;

  /** The selector's keys would not do, since a select drops them once their channel is closed. */
  private final Map<SelectableChannel, Watchers> channels = new ConcurrentHashMap<>();

  /** These have no key yet, because the selector still holds their channel's cancelled one. */
  private final Queue<Watchers> unregistered = new ConcurrentLinkedQueue<>();

  private final Consumer<SelectionKey> onSelected = this::selected;

  // Only the polling thread touches these.
  private long sideUsedNanos;
  private boolean blocking;
  private boolean notified;
  private long nextSweepNanos = System.nanoTime();

  NioPoller(Selector selector) {
    this.selector = selector;
  }

  @Override
  public boolean watch(SelectableChannel channel, int operation, Runnable onReady) {
    if (hasNoConnectToAwait(channel, operation) || !channel.isOpen() || !selector.isOpen()) {
      onReady.run();
      return false;
    }
    return watchersOf(channel).add(operation, onReady, currentSide);
  }

  private static boolean hasNoConnectToAwait(SelectableChannel channel, int operation) {
    return operation == SelectionKey.OP_CONNECT
        && channel instanceof SocketChannel socket
        && !socket.isConnectionPending();
  }

  private Watchers watchersOf(SelectableChannel channel) {
    Watchers known = channels.get(channel);
    return known != null ? known : channels.computeIfAbsent(channel, this::newWatchers);
  }

  private Watchers newWatchers(SelectableChannel channel) {
    Watchers watchers = new Watchers(channel, selector);
    register(watchers);
    return watchers;
  }

  private void register(Watchers watchers) {
    if (!watchers.tryRegister()) {
      unregistered.add(watchers);
    }
  }

  private void registerAgain(Watchers watchers) {
    try {
      register(watchers);
    } catch (IllegalBlockingModeException switchedMeanwhile) {
      notified |= retire(watchers);
    }
  }

  /** Cancels the channel's key, and runs its watchers. */
  void deregister(SelectableChannel channel) {
    Watchers watchers = channels.get(channel);
    if (watchers != null) {
      retire(watchers);
      // The selector holds the descriptor until it has seen the cancel.
      if (Thread.currentThread().isVirtual()) {
        // A ranked thread that waited for the wake-up's monitor would hold up the JDK's unblocker.
        ForkJoinPool.commonPool().execute(selector::wakeup);
      } else {
        selector.wakeup();
      }
    }
  }

  /** Returns whether there was any watcher to run. */
  private boolean retire(Watchers watchers) {
    watchers.retire();
    channels.remove(watchers.channel(), watchers);
    return watchers.notifyEveryWatcher();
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
      SideSelector current = side;
      return channel.keyFor(selector) != null
          || (current != null && channel.keyFor(current.selector) != null);
    }
    watchers.leaveSide();
    watchers.notifyEveryWatcher();
    // Even with the key gone, the select that dropped it may not have closed the descriptor yet.
    return selector.isOpen();
  }

  @Override
  public boolean poll(long timeoutMillis) throws IOException {
    notified = false;
    blocking = timeoutMillis != 0 && unregistered.isEmpty();
    if (blocking) {
      selector.select(onSelected, timeoutMillis);
    } else {
      selector.selectNow(onSelected);
    }
    for (int count = unregistered.size(); count > 0; count--) {
      registerAgain(unregistered.remove());
    }
    if (selector.keys().size() != channels.size()) {
      sweepIfDue();
    }
    tidySide();
    return notified;
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  public boolean pollAmong(Predicate<Runnable> wanted) throws IOException {
    SideSelector current = side;
    if (current == null || current.wanted != wanted) {
      closeSide();
      try {
        current = new SideSelector(Selector.open(), wanted);
      } catch (IOException noDescriptors) {
        return poll(0);
      }
      side = current;
      current.examine(channels.values());
    }
    notified = false;
    blocking = false;
    sideUsedNanos = System.nanoTime();
    current.select(onSelected);
    return notified;
  }

  private @Nullable SideSelector side() {
    return side;
  }

  private void tidySide() throws IOException {
    SideSelector current = side;
    if (current != null && System.nanoTime() - sideUsedNanos > SIDE_LINGER_NANOS) {
      closeSide();
    } else if (current != null && current.hasChanged()) {
      current.select(onSelected);
    }
  }

  private void closeSide() throws IOException {
    SideSelector current = side;
    if (current != null) {
      side = null;
      current.selector.close();
    }
  }

  private void selected(SelectionKey key) {
    notified |= ((Watchers) key.attachment()).notifyReady(key, blocking);
  }

  /** Finds channels that were closed directly. The gap lets many closes share one scan. */
  private void sweepIfDue() {
    long nowNanos = System.nanoTime();
    if (nowNanos - nextSweepNanos < 0) {
      return;
    }
    nextSweepNanos = nowNanos + SWEEP_GAP_NANOS;
    channels.forEach((channel, watchers) -> {
      if (!channel.isOpen()) {
        channels.remove(channel);
        watchers.leaveSide();
        notified |= watchers.notifyEveryWatcher();
      }
    });
  }

  @Override
  public void wakeUp() {
    selector.wakeup();
  }

  @Override
  public void close() throws IOException {
    OpenPollers.remove(this);
    try (selector) {
      closeSide();
    } finally {
      channels.values().forEach(Watchers::notifyEveryWatcher);
      channels.clear();
    }
  }
}
