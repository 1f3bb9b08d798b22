package duppy.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.TimeUnit;
import javax.sql.DataSource;

/** What is known of a pool. This class knows only what JDBC tells, and each subclass knows more. */
class Pool {
  private static final int USUAL_TIMEOUT_SECONDS = 30;

  private final DataSource source;

  /** {@code source} is the pool, or a wrapper of it. */
  Pool(DataSource source) {
    this.source = source;
  }

  /** Returns the most connections that it opens, or 0 or less if that is unknown or unlimited. */
  int maximum() {
    return 0;
  }

  /** Returns how many connections it has, or 0 if that is unknown. */
  int opened() {
    return 0;
  }

  /** Returns no fewer than are out. It matters where an open connection can cease to count. */
  int lent() {
    return Integer.MAX_VALUE;
  }

  /** Returns whether a connection is back. Asking must not count as use, nor change anything. */
  boolean isReturned(Connection connection) throws SQLException {
    return connection.isClosed();
  }

  /** Returns whether the driver's connection under it is closed. */
  boolean isDisconnected(Connection connection) throws SQLException {
    return connection.unwrap(Connection.class).isClosed();
  }

  /** Returns false if {@code getConnection(user, password)} fails at once. */
  boolean takesCredentials() {
    return true;
  }

  /** Returns how long a caller may wait in the line. */
  long timeoutNanos() {
    int seconds;
    try {
      seconds = source.getLoginTimeout();
    } catch (SQLException | UnsupportedOperationException untold) {
      seconds = 0;
    }
    return TimeUnit.SECONDS.toNanos(seconds > 0 ? seconds : USUAL_TIMEOUT_SECONDS);
  }

  /** Borrows for a caller that has used up some of its timeout. */
  Connection borrowAfter(long waitedNanos, Borrow borrow) throws SQLException {
    return borrow.call();
  }

  /** Throws what the pool would have after that wait. If it returns, the caller tries the pool. */
  void failForTimeout(long waitedNanos) throws SQLException {}

  /** Throws what the pool would at an interrupt. If it returns, the caller tries the pool. */
  void failForInterrupt() throws SQLException {}

  void close() throws Exception {
    if (source instanceof AutoCloseable closeable) {
      closeable.close();
    }
  }
}
