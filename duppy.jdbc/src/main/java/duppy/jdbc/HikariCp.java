package duppy.jdbc;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.pool.HikariPool;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** HikariCP. Its callers also wait while the database is down, and it takes a timeout per call. */
final class HikariCp extends Pool {
  private static final Pattern TIME_WAITED = Pattern.compile("(?<=timed out after )\\d+(?=ms)");

  private final HikariDataSource hikari;

  /** Whether a wrapper or a subclass must see each borrow. */
  private final boolean isWrapped;

  HikariCp(DataSource source, DataSource found) {
    super(source);
    hikari = (HikariDataSource) found;
    isWrapped = !source.getClass().equals(HikariDataSource.class);
  }

  /** Returns null before its first borrow. */
  private @Nullable HikariPool started() {
    return hikari.getHikariPoolMXBean() instanceof HikariPool pool ? pool : null;
  }

  @Override
  int maximum() {
    return hikari.getMaximumPoolSize();
  }

  @Override
  int opened() {
    HikariPool pool = started();
    return pool == null ? 0 : pool.getTotalConnections();
  }

  /** A connection that is evicted while it is out leaves this count, and still says it is open. */
  @Override
  int lent() {
    HikariPool pool = started();
    return pool == null ? 0 : pool.getActiveConnections();
  }

  @Override
  boolean takesCredentials() {
    return false;
  }

  @Override
  long timeoutNanos() {
    return MILLISECONDS.toNanos(hikari.getConnectionTimeout());
  }

  @Override
  Connection borrowAfter(long waitedNanos, Borrow borrow) throws SQLException {
    HikariPool pool = started();
    if (pool == null || hikari.isClosed()) {
      return borrow.call();
    }
    if (!isWrapped) {
      return borrowInTimeLeft(pool, waitedNanos);
    }
    if (pool.getIdleConnections() == 0) {
      // A wrapper takes no timeout, so first wait until there is a connection for it.
      borrowInTimeLeft(pool, waitedNanos).close();
    }
    return borrow.call();
  }

  private Connection borrowInTimeLeft(HikariPool pool, long waitedNanos) throws SQLException {
    long waitedMillis = NANOSECONDS.toMillis(waitedNanos);
    try {
      return pool.getConnection(Math.max(0, hikari.getConnectionTimeout() - waitedMillis));
    } catch (SQLTransientConnectionException timedOut) {
      throw withWholeWait(timedOut, waitedMillis);
    }
  }

  /** The pool's message counts only the part of the wait that it saw. */
  private static SQLException withWholeWait(SQLException timedOut, long waitedMillis) {
    String message =
        TIME_WAITED
            .matcher(String.valueOf(timedOut.getMessage()))
            .replaceFirst(
                (MatchResult seen) -> Long.toString(Long.parseLong(seen.group()) + waitedMillis));
    SQLException whole =
        new SQLTransientConnectionException(
            message, timedOut.getSQLState(), timedOut.getErrorCode(), timedOut.getCause());
    if (timedOut.getNextException() != null) {
      whole.setNextException(timedOut.getNextException());
    }
    return whole;
  }

  @Override
  void failForTimeout(long waitedNanos) throws SQLException {
    HikariPool pool = started();
    // Its timeout does not run while it starts or is suspended.
    if (pool == null || pool.poolState != HikariPool.POOL_NORMAL) {
      return;
    }
    if (pool.getIdleConnections() == 0) {
      // It then counts the timeout, and says why it could not connect.
      borrowInTimeLeft(pool, waitedNanos).close();
    }
    throw new SQLTransientConnectionException(
        ("%s - Connection is not available, request timed out after %dms"
                + " (total=%d, active=%d, idle=%d, waiting=%d). Idle ones are for more urgent callers.")
            .formatted(
                hikari.getPoolName(),
                NANOSECONDS.toMillis(waitedNanos),
                pool.getTotalConnections(),
                pool.getActiveConnections(),
                pool.getIdleConnections(),
                pool.getThreadsAwaitingConnection()));
  }

  @Override
  void failForInterrupt() throws SQLException {
    throw new SQLException(
        hikari.getPoolName() + " - Interrupted during connection acquisition",
        new InterruptedException());
  }
}
