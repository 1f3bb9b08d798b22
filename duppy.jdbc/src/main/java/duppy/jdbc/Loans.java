package duppy.jdbc;

import duppy.api.internal.library.HeldPermits.Hold;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * The connections that have a permit, the oldest first. It has no lock, which a thread of a low
 * rank could hold while it waits for a worker.
 */
final class Loans {
  private record Loan(
      Connection connection, Hold hold, long threadId, long sinceNanos, AtomicBoolean hasEnded) {
    /** If in doubt it is, since the pool still has its own limit. */
    boolean isClosed() {
      try {
        return connection.isClosed();
      } catch (SQLException | RuntimeException broken) {
        return true;
      }
    }
  }

  private final Queue<Loan> loans = new ConcurrentLinkedQueue<>();

  /** A connection may have been back for long when that is seen, so it is charged up to here. */
  private volatile long lastLookNanos = System.nanoTime();

  void add(Connection connection, Hold hold) {
    long threadId = Thread.currentThread().threadId();
    loans.add(new Loan(connection, hold, threadId, System.nanoTime(), new AtomicBoolean()));
  }

  boolean isHeldByCaller() {
    long threadId = Thread.currentThread().threadId();
    for (Loan loan : loans) {
      if (loan.threadId == threadId && !loan.isClosed()) {
        return true;
      }
    }
    return false;
  }

  /** Releases the permits of closed connections, and returns whether there were any. */
  boolean endClosed() {
    long nowNanos = System.nanoTime();
    boolean found = false;
    for (Iterator<Loan> each = loans.iterator(); each.hasNext(); ) {
      Loan loan = each.next();
      if (loan.hasEnded.get() || loan.isClosed()) {
        found |= end(loan);
        each.remove();
      }
    }
    lastLookNanos = nowNanos;
    return found;
  }

  /**
   * Ends as many loans as are open beyond the pool's own count, and returns whether there were any.
   * Those were evicted and never closed. They cannot be told from the others, so the oldest go. If
   * that is the wrong one, its return leaves the same surplus, and the next goes.
   */
  boolean endUncounted(Pool pool) {
    if (loans.size() <= pool.lent()) {
      return false;
    }
    // Only a loan that is open both before and after the count must be in it.
    List<Loan> open = new ArrayList<>(loans);
    int counted = pool.lent();
    open.removeIf(loan -> loan.hasEnded.get() || loan.isClosed());
    boolean found = false;
    for (int i = 0; i < open.size() - counted; i++) {
      found |= end(open.get(i));
    }
    return found;
  }

  private boolean end(Loan loan) {
    boolean isFirst = loan.hasEnded.compareAndSet(false, true);
    if (isFirst) {
      loan.hold.release(Math.max(0, lastLookNanos - loan.sinceNanos));
    }
    return isFirst;
  }
}
