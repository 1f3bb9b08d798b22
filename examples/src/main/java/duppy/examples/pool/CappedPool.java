package duppy.examples.pool;

import duppy.api.Pool;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.function.Predicate;

/**
 * Lets only so many bodies run at once, on workers and auxiliary threads together, to leave cores
 * for the rest of the process. A body that waits for a disk or a database does so in {@code
 * unlocked}, which lends its permit to another.
 */
public final class CappedPool<P> implements Pool<P> {
  private final int cap;
  private final Semaphore permits;

  /** Makes a pool with {@code cap} workers and as many permits. */
  public CappedPool(int cap) {
    if (cap < 1 || cap > 1024) {
      throw new IllegalArgumentException("The cap is 1 to 1024, not " + cap + ".");
    }
    this.cap = cap;
    permits = new Semaphore(cap, true);
  }

  @Override
  public String name() {
    return "capped";
  }

  @Override
  public List<Predicate<? super P>> workers() {
    return Collections.nCopies(cap, Pool.acceptAll());
  }

  @Override
  public void enter(P priority, int rank) {
    permits.acquireUninterruptibly();
  }

  @Override
  public void leave(P priority) {
    permits.release();
  }
}
