package duppy.api.internal.fair;

import org.jspecify.annotations.Nullable;

/** The work of one key in a {@link FairQueue}. */
public final class Flow<W> {
  /** Null for the work that has none. */
  public final @Nullable Object key;

  final NodeList<W> waiters = new NodeList<>();
  final NodeList.Node<Flow<W>> inTurn = new NodeList.Node<>(this);
  final NodeHeap.Node<Flow<W>> byDebt = new NodeHeap.Node<>(this);
  final NodeHeap.Node<Flow<W>> bySize = new NodeHeap.Node<>(this);

  /** The queue's fair time at which this flow's debt is paid. */
  long paidAtNanos;

  int size;

  Flow(@Nullable Object key) {
    this.key = key;
  }

  /** Returns how often it is open: once for each piece of its work, waiting or not. */
  public int size() {
    return size;
  }

  public int waiting() {
    return waiters.size();
  }

  public @Nullable W oldest() {
    return waiters.first();
  }

  public @Nullable W newest() {
    return waiters.last();
  }
}
