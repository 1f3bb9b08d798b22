package duppy.jdbc;

import duppy.api.internal.library.HeldPermits.Hold;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * The connections that have a permit, the oldest first. It has no lock, which a thread of a low
 * rank could hold while it waits for a worker.
 */
final class Loans {
  private record Loan(
      Pool pool,
      Connection connection,
      Hold hold,
      long threadId,
      long sinceNanos,
      AtomicBoolean hasEnded) {
    /** If in doubt it is, since the pool still has its own limit. */
    boolean isOver() {
      try {
        return hasEnded.get() || pool.isReturned(connection);
      } catch (SQLException | RuntimeException broken) {
        return true;
      }
    }

    boolean isDisconnected() {
      try {
        return pool.isDisconnected(connection);
      } catch (SQLException | RuntimeException untold) {
        return false;
      }
    }
  }

  /** A pool that closes connections in the background has done so by then. */
  private static final long GUESS_AFTER_NANOS = 100_000_000;

  private final Pool pool;
  private final Queue<Loan> loans = new ConcurrentLinkedQueue<>();

  /** When the lookout first saw the surplus that it has not explained. */
  private OptionalLong surplusSinceNanos = OptionalLong.empty();

  /** A connection may have been back for long when that is seen, so it is charged up to here. */
  private volatile long lastLookNanos = System.nanoTime();

  // Hints for the lookout's pace.
  private volatile long usualHoldNanos;
  private volatile long lastEndNanos = lastLookNanos;

  Loans(Pool pool) {
    this.pool = pool;
  }

  void add(Connection connection, Hold hold) {
    long threadId = Thread.currentThread().threadId();
    loans.add(new Loan(pool, connection, hold, threadId, System.nanoTime(), new AtomicBoolean()));
  }

  boolean isHeldByCaller() {
    long threadId = Thread.currentThread().threadId();
    for (Loan loan : loans) {
      if (loan.threadId == threadId && !loan.isOver()) {
        return true;
      }
    }
    return false;
  }

  /** Releases the permits of closed connections. */
  void endClosed() {
    long nowNanos = System.nanoTime();
    for (Iterator<Loan> each = loans.iterator(); each.hasNext(); ) {
      Loan loan = each.next();
      if (loan.isOver()) {
        end(loan);
        each.remove();
      }
    }
    lastLookNanos = nowNanos;
  }

  /**
   * Ends as many loans as are open beyond the pool's own count. Those were evicted, and their
   * borrowers have not closed them. Only the lookout calls this.
   */
  void endUncounted() {
    List<Loan> open = List.of();
    int counted = pool.lent();
    if (counted < loans.size()) {
      // Only a loan that is open both before and after the count must be in it.
      open = new ArrayList<>(loans);
      counted = pool.lent();
      open.removeIf(Loan::isOver);
    }
    int surplus = open.size() - counted;
    if (surplus <= 0) {
      surplusSinceNanos = OptionalLong.empty();
      return;
    }
    long sinceNanos = surplusSinceNanos.orElse(lastLookNanos);
    surplusSinceNanos = OptionalLong.of(sinceNanos);
    // If no driver owns up, the oldest goes. A wrong guess shows as the same surplus at its return.
    boolean guesses = lastLookNanos - sinceNanos >= GUESS_AFTER_NANOS;
    for (Loan loan : open) {
      if (surplus > 0 && (guesses || loan.isDisconnected())) {
        end(loan);
        surplus--;
        surplusSinceNanos = OptionalLong.empty();
      }
    }
  }

  /**
   * Returns how long loans have lately lasted, or for how long none has ended if that is longer.
   */
  long holdNanos() {
    return Math.max(usualHoldNanos, lastLookNanos - lastEndNanos);
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // A hint.
  private void end(Loan loan) {
    if (loan.hasEnded.compareAndSet(false, true)) {
      long heldNanos = Math.max(0, lastLookNanos - loan.sinceNanos);
      loan.hold.release(heldNanos);
      usualHoldNanos += (heldNanos - usualHoldNanos) / 8;
      lastEndNanos = lastLookNanos;
    }
  }
}
