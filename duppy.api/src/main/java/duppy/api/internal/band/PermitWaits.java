package duppy.api.internal.band;

import duppy.api.internal.fair.NodeList;
import duppy.api.internal.platform.SpinLock;
import duppy.api.internal.support.Nanos;

/**
 * The work of one band, or of a rank in none, that waits for permits. Any thread may ask, and
 * nothing takes memory.
 */
public final class PermitWaits {
  /** Permits that are held ten times longer than before must still count as changing hands. */
  private static final int HOLDS_UNTIL_STUCK = 16;

  private static final long LONGEST_MARGIN_NANOS = 2 * Nanos.SECOND;

  /** What one set of permits has to say of one rank. */
  public final class Source {
    private final NodeList.Node<Source> node = new NodeList.Node<>(this);
    private int waiters;
    private long oldestNanos;
    private long stuckAtNanos;

    /**
     * Returns whether the last waiter has left. The permits last changed hands at {@code
     * changedNanos}, and are usually held for {@code holdNanos}. One thread calls this at a time.
     */
    public boolean update(int count, long sinceNanos, long changedNanos, long holdNanos) {
      if (count == 0 && waiters == 0) {
        return false;
      }
      long quietNanos =
          Math.min(HOLDS_UNTIL_STUCK * holdNanos, 2 * holdNanos + LONGEST_MARGIN_NANOS);
      lock.lock();
      waiters = count;
      oldestNanos = sinceNanos;
      stuckAtNanos = changedNanos < 0 ? 0 : changedNanos + Math.max(quietNanos, leastQuietNanos);
      if (count == 0) {
        node.remove();
      } else {
        sources.addLast(node);
      }
      sumUp();
      lock.unlock();
      return count == 0;
    }
  }

  private final SpinLock lock = new SpinLock();
  private final NodeList<Source> sources = new NodeList<>();

  /** Below the band's {@code maxWait}, so that a pool which never moved has nothing refused. */
  private final long leastQuietNanos;

  // Written under the lock.
  private volatile int count;
  private volatile long oldestSinceNanos = Nanos.NEVER;
  private volatile long movingUntilNanos;

  public PermitWaits(long maxWaitNanos) {
    leastQuietNanos = Math.min(maxWaitNanos / 2, Nanos.SECOND);
  }

  private void sumUp() {
    int waiters = 0;
    long oldest = Nanos.NEVER;
    long moving = 0;
    for (NodeList.Node<Source> node = sources.head(); node != null; node = node.after()) {
      waiters += node.item.waiters;
      oldest = Math.min(oldest, node.item.oldestNanos);
      moving = Math.max(moving, node.item.stuckAtNanos);
    }
    count = waiters;
    oldestSinceNanos = oldest;
    movingUntilNanos = moving;
  }

  public int count() {
    return count;
  }

  public long oldestWaitNanos(long nowNanos) {
    return Math.max(0, nowNanos - oldestSinceNanos);
  }

  /** Returns whether any of it waits for permits that are changing hands. */
  public boolean areMoving(long nowNanos) {
    return nowNanos < movingUntilNanos;
  }
}
