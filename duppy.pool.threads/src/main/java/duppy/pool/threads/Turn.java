package duppy.pool.threads;

import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.Semaphore;

/**
 * A mutex that is given by rank and then by age. It belongs to no thread, because a computation may
 * take it on its own thread and its worker give it back.
 *
 * <p>While anyone waits, the turn passes straight from holder to waiter and is never free, so a
 * newcomer cannot overtake.
 */
final class Turn {
  private record Waiter(int rank, long arrival, Semaphore granted) {}

  // All three are guarded by this object's monitor.
  private final Queue<Waiter> waiters =
      new PriorityQueue<>(Comparator.comparingInt(Waiter::rank).thenComparingLong(Waiter::arrival));
  private long arrivals;
  private boolean held;

  /** Blocks until the caller has the turn. An interrupt does not end the wait, and stays set. */
  void take(int rank) {
    Semaphore granted;
    synchronized (this) {
      if (!held) {
        held = true;
        return;
      }
      granted = new Semaphore(0);
      waiters.add(new Waiter(rank, arrivals++, granted));
    }
    granted.acquireUninterruptibly();
  }

  /** Gives the turn up. What came before happens-before the next holder's {@link #take} returns. */
  void give() {
    Waiter next;
    synchronized (this) {
      if (!held) {
        throw new IllegalStateException("Nobody holds the turn. Call leave once for each enter.");
      }
      next = waiters.poll();
      held = next != null;
    }
    if (next != null) {
      next.granted().release();
    }
  }
}
