package duppy.api.internal.sync;

import duppy.api.internal.platform.SpinLock;
import duppy.api.internal.wait.Wait;

/** A waiter's place in a queue that {@code lock} guards. It follows the rank that is inherited. */
final class QueuePlace<W extends Waiter> implements Wait.RankedPlace {
  private final SpinLock lock;
  private final WaiterQueue<W> queue;
  private final W waiter;
  private final String awaited;

  QueuePlace(SpinLock lock, WaiterQueue<W> queue, W waiter, String awaited) {
    this.lock = lock;
    this.queue = queue;
    this.waiter = waiter;
    this.awaited = awaited;
  }

  @Override
  public void rankChanged() {
    lock.lock();
    try {
      queue.changeRank(waiter, waiter.rank());
    } finally {
      lock.unlock();
    }
  }

  @Override
  public String toString() {
    return awaited;
  }
}
