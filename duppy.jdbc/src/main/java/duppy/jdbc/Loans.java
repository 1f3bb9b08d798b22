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

    /** Returns whether the driver's connection under it is closed. */
    boolean isDisconnected() {
      try {
        return connection.unwrap(Connection.class).isClosed();
      } catch (SQLException | RuntimeException untold) {
        return false;
      }
    }
  }

  /** About 100 ms, in which a pool that closes in the background has done so. */
  private static final int LOOKS_BEFORE_A_GUESS = 100;

  private final Queue<Loan> loans = new ConcurrentLinkedQueue<>();

  private int looksWithSurplus;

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
   * Ends as many loans as are open beyond the pool's own count, and returns whether it ended any.
   * Those were evicted, and their borrowers have not closed them. Only the lookout calls this.
   */
  boolean endUncounted(Pool pool) {
    List<Loan> open = List.of();
    int counted = pool.lent();
    if (counted < loans.size()) {
      // Only a loan that is open both before and after the count must be in it.
      open = new ArrayList<>(loans);
      counted = pool.lent();
      open.removeIf(loan -> loan.hasEnded.get() || loan.isClosed());
    }
    int surplus = open.size() - counted;
    if (surplus <= 0) {
      looksWithSurplus = 0;
      return false;
    }
    // If no driver owns up, the oldest goes. A wrong guess shows as the same surplus at its return.
    boolean guesses = ++looksWithSurplus > LOOKS_BEFORE_A_GUESS;
    List<Loan> evicted =
        open.stream().filter(loan -> guesses || loan.isDisconnected()).limit(surplus).toList();
    if (!evicted.isEmpty()) {
      looksWithSurplus = 0;
    }
    evicted.forEach(this::end);
    return !evicted.isEmpty();
  }

  private boolean end(Loan loan) {
    boolean isFirst = loan.hasEnded.compareAndSet(false, true);
    if (isFirst) {
      loan.hold.release(Math.max(0, lastLookNanos - loan.sinceNanos));
    }
    return isFirst;
  }
}
