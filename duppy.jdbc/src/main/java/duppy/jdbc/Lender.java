package duppy.jdbc;

import duppy.api.internal.library.HeldPermits;
import duppy.api.internal.library.HeldPermits.Hold;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * Lets a caller at the pool once it has a permit.
 *
 * <p>Nothing tells this that a connection is back, since a wrapper would miss some ways to close
 * one and hide it from the pool's eviction. Whoever needs a permit looks instead: a caller that
 * finds none, and the {@link Lookout} while callers wait. So a permit cannot outlast its
 * connection.
 */
final class Lender {
  private static final int RANK_OF_HOLDERS = 0;

  private final HeldPermits permits;
  private final Pool pool;
  private final Size size;
  private final Object blocker;
  private final Loans loans;
  private final Lookout lookout = new Lookout(this::look);

  private volatile int rankOfUnranked = RANK_OF_HOLDERS + 1;

  private volatile @Nullable Percentage percentage;

  private record Percentage(int percent, int rank) {
    int of(int connections) {
      return (int) Math.min(connections - 1L, Math.ceilDiv((long) connections * percent, 100));
    }
  }

  /** A dump shows that a waiting thread waits for {@code blocker}. */
  Lender(HeldPermits permits, Pool pool, int givenSize, Object blocker) {
    this.permits = permits;
    this.pool = pool;
    loans = new Loans(pool);
    this.blocker = blocker;
    size = new Size(pool, givenSize, this::resize);
  }

  private void resize(int connections) {
    permits.resize(connections);
    Percentage kept = percentage;
    if (kept != null) {
      permits.reserve(kept.of(connections), kept.rank);
    }
  }

  void reserve(int count, int rank) {
    int connections = size.update();
    if (count < 0 || count >= connections) {
      throw new IllegalArgumentException(
          "A reserve needs 0 to %d of these %d connections, so that other ranks have one, but has %d."
              .formatted(connections - 1, connections, count));
    }
    permits.reserve(count, rank);
    rankOfUnranked = rank;
    Percentage kept = percentage;
    if (kept != null && kept.rank == rank) {
      percentage = null;
    }
  }

  void reservePercent(int percent, int rank) {
    if (percent < 0 || percent > 100) {
      throw new IllegalArgumentException(
          "A reserve needs 0 to 100 percent, but has " + percent + ".");
    }
    Percentage earlier = percentage;
    Percentage kept = new Percentage(percent, rank);
    reserve(kept.of(size.update()), rank);
    percentage = kept;
    if (earlier != null && earlier.rank != rank) {
      permits.reserve(0, earlier.rank);
    }
  }

  int waiting() {
    return lookout.waiters();
  }

  Connection lend(Borrow borrow) throws SQLException {
    size.update();
    int rank = permits.rankOfCaller(rankOfUnranked);
    Hold hold = permits.tryTake(rank);
    if (hold == null) {
      loans.endClosed();
      rank = loans.isHeldByCaller() ? RANK_OF_HOLDERS : rank;
      hold = permits.tryTake(rank);
    }
    return hold != null ? lend(hold, borrow, 0) : waitAndLend(rank, borrow);
  }

  private Connection waitAndLend(int rank, Borrow borrow) throws SQLException {
    long startNanos = System.nanoTime();
    Hold hold = await(rank);
    long waitedNanos = System.nanoTime() - startNanos;
    if (hold != null) {
      return lend(hold, borrow, waitedNanos);
    }
    if (Thread.currentThread().isInterrupted()) {
      pool.failForInterrupt();
    } else {
      pool.failForTimeout(waitedNanos);
    }
    // Only the pool knows how this call ends.
    return borrow.call();
  }

  private @Nullable Hold await(int rank) {
    long timeoutNanos = pool.timeoutNanos();
    lookout.addWaiter();
    try {
      lookout.ensureRunning();
      return permits.take(rank, timeoutNanos, blocker);
    } finally {
      lookout.removeWaiter();
    }
  }

  private Connection lend(Hold hold, Borrow borrow, long waitedNanos) throws SQLException {
    Connection connection = null;
    try {
      connection = waitedNanos == 0 ? borrow.call() : pool.borrowAfter(waitedNanos, borrow);
      loans.add(connection, hold);
      return connection;
    } catch (Throwable failure) {
      try (Connection _ = connection) {
        hold.release(0);
        throw failure;
      }
    }
  }

  private long look() {
    size.update();
    loans.endClosed();
    loans.endUncounted();
    return loans.holdNanos();
  }
}
