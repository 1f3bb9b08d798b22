package duppy.io.nio.internal.poll;

import static java.nio.channels.SelectionKey.OP_CONNECT;
import static java.nio.channels.SelectionKey.OP_READ;
import static java.nio.channels.SelectionKey.OP_WRITE;

import java.nio.channels.CancelledKeyException;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Who waits for one channel on one selector.
 *
 * <p>Interest stays set after it fires, since the same watch usually comes straight back, and is
 * dropped when it fires for nobody. So a request and its reply cost no system call here.
 *
 * <p>A reader that was told may still be queued at the next poll, so that its bytes show again for
 * nobody. Polls that do not block put up with that a few times, which is cheaper than taking the
 * channel out of the kernel's set and putting it back.
 *
 * <p>The JDK hides a socket's readiness from the wrong side of {@code finishConnect}: read and
 * write before it, connect after it. The select still returns at once, and would spin. So a
 * connecting socket is always selected for both connect and write, one of which shows.
 *
 * <p>Watchers run outside the lock, because they may unwatch other channels.
 */
final class Watchers {
  private static final int EVERY_OPERATION = -1;
  private static final int PATIENCE = 8;

  private record Watch(int operation, Runnable onReady) {}

  private final SelectionKey key;
  private int interest;

  /** How often the channel has been readable for nobody since a reader last watched it. */
  private int unheardReads;

  // The oldest watch has fields of its own, so that the usual lone one allocates nothing.
  private @Nullable Runnable first;
  private int firstOperation;
  private @Nullable List<Watch> others;

  Watchers(SelectionKey key) {
    this.key = key;
  }

  /** Returns whether the selector's interest grew. */
  boolean add(int operation, Runnable onReady) {
    boolean widened;
    synchronized (this) {
      append(operation, onReady);
      unheardReads = operation == OP_READ ? 0 : unheardReads;
      widened = (interest & operation) == 0;
      if (widened) {
        setInterest(interest | operation | (isConnecting(operation) ? OP_CONNECT | OP_WRITE : 0));
      }
    }
    // Look after adding. Pairs with a close, which tells the watchers after it has marked the
    // channel or the key: one of the two sees the other.
    if (!key.isValid() || !key.channel().isOpen()) {
      tellAll();
      return false;
    }
    return widened;
  }

  private boolean isConnecting(int operation) {
    return operation == OP_CONNECT
        || (key.channel() instanceof SocketChannel socket && socket.isConnectionPending());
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

  /** Tells those whose operation the selector found ready, and returns whether there were any. */
  boolean tellReady(boolean blocking) {
    int ready;
    try {
      ready = key.readyOps();
    } catch (CancelledKeyException closed) {
      return tellAll();
    }
    if ((ready & OP_CONNECT) != 0) {
      // Nothing else can show until somebody finishes the connect.
      return tell(EVERY_OPERATION, EVERY_OPERATION, false);
    }
    // A socket that shows as writable is connected.
    int connected = (ready & OP_WRITE) != 0 ? OP_CONNECT : 0;
    return tell(ready | connected, connected, !blocking);
  }

  /** Tells everyone, and returns whether there was anyone. */
  boolean tellAll() {
    return tell(EVERY_OPERATION, 0, false);
  }

  /** Drops the interest in {@code spent}, and in whatever is ready for nobody. */
  private boolean tell(int ready, int spent, boolean patient) {
    Runnable oldest = null;
    List<Watch> rest = null;
    int awaited = 0;
    synchronized (this) {
      if (first != null && (firstOperation & ready) != 0) {
        oldest = first;
        first = null;
        awaited = firstOperation;
      }
      if (others != null) {
        rest = new ArrayList<>();
        List<Watch> waiting = new ArrayList<>();
        for (Watch watch : others) {
          ((watch.operation & ready) != 0 ? rest : waiting).add(watch);
          awaited |= watch.operation & ready;
        }
        others = waiting.isEmpty() ? null : waiting;
      }
      int unheard = ready & ~awaited;
      if (patient && (unheard & OP_READ) != 0 && unheardReads++ < PATIENCE) {
        unheard &= ~OP_READ;
      }
      setInterest(interest & ~spent & ~unheard);
    }
    if (oldest != null) {
      oldest.run();
    }
    if (rest != null) {
      rest.forEach(watch -> watch.onReady.run());
    }
    return awaited != 0;
  }

  private void setInterest(int operations) {
    if (operations != interest && key.isValid()) {
      try {
        key.interestOps(operations);
        interest = operations;
      } catch (CancelledKeyException closed) {
        // Closed since the check. Whoever notices the close tells the watchers.
      }
    }
  }
}
