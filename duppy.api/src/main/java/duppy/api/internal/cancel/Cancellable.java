package duppy.api.internal.cancel;

import duppy.api.internal.jdk.VirtualThreads;
import duppy.api.internal.support.FullHeap;
import duppy.api.internal.wait.Wait;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** A computation or a thread, as a cancel sees it. Any thread may ask. */
public interface Cancellable {
  /** Returns what has cancelled it as a whole, whatever its regions. */
  Cause ownCause();

  /** Returns its regions, if it has ever entered one. */
  @Nullable Regions regions();

  @Nullable Wait currentWait();

  /** Called by its own thread. */
  void setCurrentWait(@Nullable Wait awaited);

  /** Returns what its running code is subject to. */
  default Cause cause() {
    Regions entered = regions();
    return entered == null ? ownCause() : entered.cause();
  }

  /** Called after a cause has grown or a shield has fallen: ends its wait, and its forks' waits. */
  default void deliverCancel() {
    deliverCancel(null);
  }

  /** As {@link #deliverCancel()}, for a cause that concerns only its regions inside {@code end}. */
  default void deliverCancel(@Nullable Region end) {
    // A queue, since forks may nest deeper than a stack allows.
    Queue<Cancellable> reached = null;
    // A ranked thread that left its carrier would leave the rest waiting for its rank.
    try (var _ = VirtualThreads.pin()) {
      for (Cancellable each = this; each != null; each = reached == null ? null : reached.poll()) {
        // Read the wait first: one that was begun under a new shield then comes with that shield.
        Wait awaited = each.currentWait();
        Regions entered = each.regions();
        if (entered != null) {
          reached = entered.deliver(end, awaited == null, reached);
        }
        Cause cause = each.cause();
        if (awaited != null && cause != Cause.NONE) {
          awaited.abort(cause == Cause.TIMEOUT);
        }
      }
    }
  }

  /**
   * Adds a {@link #deliverCancel} to the queue, which it makes if need be and returns. With no
   * memory for that it delivers at once, since what is cancelled may be what holds the memory.
   */
  default @Nullable Queue<Cancellable> deliverCancelLater(@Nullable Queue<Cancellable> reached) {
    reached = reached != null ? reached : FullHeap.make(Regions.NEW_QUEUE, this);
    if (reached == null || !FullHeap.attempt(Regions.ADD, reached, this)) {
      deliverCancel();
    }
    return reached;
  }

  /** Called when the time of one of its shields is up. */
  default void shieldFell() {}

  default boolean isCancelledByInterrupt() {
    return false;
  }
}
