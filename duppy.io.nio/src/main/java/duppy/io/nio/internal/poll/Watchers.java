package duppy.io.nio.internal.poll;

import static java.nio.channels.SelectionKey.OP_CONNECT;
import static java.nio.channels.SelectionKey.OP_READ;
import static java.nio.channels.SelectionKey.OP_WRITE;

import java.nio.channels.CancelledKeyException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.IllegalBlockingModeException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The watchers of one channel on one selector.
 *
 * <p>The key's interest stays set after a watcher has run, since the same watch usually comes
 * straight back. It is dropped when the channel is ready and has no watcher. So a request and its
 * reply cost no system call here.
 *
 * <p>A reader that was notified may still be queued at the next poll, which then finds the channel
 * readable with no watcher. Polls that do not block allow that a few times, which is cheaper than
 * taking the channel out of the kernel's set and putting it back.
 *
 * <p>The JDK reports no read or write readiness before {@code finishConnect}, and no connect
 * readiness after it. The select still returns at once, and would spin. So a connecting socket is
 * always selected for both connect and write, one of which shows.
 *
 * <p>Watchers run outside the lock, because they may unwatch other channels.
 */
final class Watchers {
  private static final int EVERY_OPERATION = -1;
  private static final int MAX_UNWATCHED_READS = 8;

  private record Watch(int operation, Runnable onReady) {}

  private final SelectableChannel channel;
  private final Selector selector;

  /** Once this is set, a new watcher runs at once. */
  private volatile boolean retired;

  // This object's lock guards the rest.
  private @Nullable SelectionKey key;
  private int interest;

  // Its key on a side selector, which has the same interest while a watcher here is wanted there.
  private @Nullable SideSelector side;
  private @Nullable SelectionKey sideKey;
  private int sideInterest;

  /**
   * How often the channel has been found readable with no watcher since a reader last watched it.
   */
  private int unwatchedReads;

  // The oldest watch has fields of its own, so that the usual lone one allocates nothing.
  private @Nullable Runnable first;
  private int firstOperation;
  private @Nullable List<Watch> others;

  Watchers(SelectableChannel channel, Selector selector) {
    this.channel = channel;
    this.selector = selector;
  }

  SelectableChannel channel() {
    return channel;
  }

  /** Returns false if it must be called again after a select, which drops a cancelled key. */
  synchronized boolean tryRegister() {
    if (retired || !channel.isOpen()) {
      return true;
    }
    if (channel.keyFor(selector) != null) {
      return false;
    }
    try {
      key = channel.register(selector, interest, this);
    } catch (ClosedChannelException | ClosedSelectorException closed) {
      // Whoever notices the close notifies the watchers.
    }
    return true;
  }

  /** Cancels the key. The caller must then notify every watcher. */
  synchronized void retire() {
    retired = true;
    if (key != null) {
      key.cancel();
    }
    leaveSide();
  }

  /** Has the side selector let go of the channel, whose descriptor it would hold. */
  synchronized void leaveSide() {
    if (side != null && sideKey != null) {
      sideKey.cancel();
      side.noteChange();
    }
  }

  /** Shows this channel on {@code current} if it wants one of the watchers, and otherwise not. */
  synchronized void joinIfWanted(SideSelector current) {
    if (!current.equals(side)) {
      side = current;
      sideKey = null;
      sideInterest = 0;
    }
    boolean wanted = first != null && current.wanted.test(first);
    for (int i = 0; others != null && i < others.size(); i++) {
      wanted |= current.wanted.test(others.get(i).onReady);
    }
    if (wanted && sideKey == null && !retired && channel.keyFor(current.selector) == null) {
      try {
        sideKey = channel.register(current.selector, 0, this);
      } catch (ClosedChannelException | ClosedSelectorException | IllegalBlockingModeException _) {
        // The main selector still has it.
      }
    }
    setSideInterest(wanted ? interest : 0);
  }

  private void setSideInterest(int operations) {
    if (operations != sideInterest && side != null && sideKey != null && sideKey.isValid()) {
      try {
        sideKey.interestOps(operations);
        sideInterest = operations;
        side.noteChange();
      } catch (CancelledKeyException | ClosedSelectorException closed) {
        // The channel or that selector was closed since the check.
      }
    }
  }

  /** Returns whether the selector's interest grew. */
  boolean add(int operation, Runnable onReady, Supplier<@Nullable SideSelector> currentSide) {
    boolean widened;
    synchronized (this) {
      append(operation, onReady);
      unwatchedReads = operation == OP_READ ? 0 : unwatchedReads;
      widened = (interest & operation) == 0;
      if (widened) {
        setInterest(interest | operation | (isConnecting(operation) ? OP_CONNECT | OP_WRITE : 0));
      }
      // Asked under the lock, so that either this or a new side selector's search finds the
      // watcher.
      SideSelector current = currentSide.get();
      if (current != null) {
        joinIfWanted(current);
      }
    }
    // Look after adding. Pairs with a close or a retirement, which notifies the watchers after it
    // has left its mark: one of the two sees the other.
    if (retired || !channel.isOpen() || !selector.isOpen()) {
      notifyEveryWatcher();
      return false;
    }
    return widened;
  }

  private boolean isConnecting(int operation) {
    return operation == OP_CONNECT
        || (channel instanceof SocketChannel socket && socket.isConnectionPending());
  }

  private void append(int operation, Runnable onReady) {
    if (first == null && others == null) {
      first = onReady;
      firstOperation = operation;
      return;
    }
    if (others == null) {
      others = new ArrayList<>(2);
    }
    others.add(new Watch(operation, onReady));
  }

  synchronized void remove(Runnable onReady) {
    if (onReady.equals(first)) {
      first = null;
    }
    if (others != null && others.removeIf(watch -> onReady.equals(watch.onReady))) {
      others = others.isEmpty() ? null : others;
    }
  }

  /**
   * Runs the watchers whose operation the selector found ready, and returns whether there were any.
   */
  boolean notifyReady(SelectionKey selected, boolean blocking) {
    int ready;
    try {
      ready = selected.readyOps();
    } catch (CancelledKeyException closed) {
      return notifyEveryWatcher();
    }
    if ((ready & OP_CONNECT) != 0) {
      // Nothing else can show until somebody finishes the connect.
      return notifyWatchers(EVERY_OPERATION, EVERY_OPERATION, false);
    }
    // A socket that shows as writable is connected.
    int connected = (ready & OP_WRITE) != 0 ? OP_CONNECT : 0;
    return notifyWatchers(ready | connected, connected, !blocking);
  }

  /** Runs every watcher, and returns whether there was any. */
  boolean notifyEveryWatcher() {
    return notifyWatchers(EVERY_OPERATION, 0, false);
  }

  /** Drops the interest in {@code finished}, and in whatever is ready and has no watcher. */
  private boolean notifyWatchers(int ready, int finished, boolean mayKeepRead) {
    Runnable oldest = null;
    List<Watch> rest = null;
    int awaited = 0;
    synchronized (this) {
      // The lists come first: if there is no memory for them, no watcher has been taken out.
      if (others != null) {
        rest = new ArrayList<>();
        List<Watch> waiting = new ArrayList<>();
        for (Watch watch : others) {
          ((watch.operation & ready) != 0 ? rest : waiting).add(watch);
          awaited |= watch.operation & ready;
        }
        others = waiting.isEmpty() ? null : waiting;
      }
      if (first != null && (firstOperation & ready) != 0) {
        oldest = first;
        first = null;
        awaited |= firstOperation;
      }
      int unwatched = ready & ~awaited;
      if (mayKeepRead && (unwatched & OP_READ) != 0 && unwatchedReads++ < MAX_UNWATCHED_READS) {
        unwatched &= ~OP_READ;
      }
      setInterest(interest & ~finished & ~unwatched);
      setSideInterest(sideInterest & interest);
    }
    if (oldest != null) {
      oldest.run();
    }
    if (rest != null) {
      for (int i = 0; i < rest.size(); i++) {
        rest.get(i).onReady.run();
      }
    }
    return awaited != 0;
  }

  private void setInterest(int operations) {
    if (key == null) {
      interest = operations;
    } else if (operations != interest && key.isValid()) {
      try {
        key.interestOps(operations);
        interest = operations;
      } catch (CancelledKeyException closed) {
        // It was closed since the check. Whoever notices the close notifies the watchers.
      }
    }
  }
}
