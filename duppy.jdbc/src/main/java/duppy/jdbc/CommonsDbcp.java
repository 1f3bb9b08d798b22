package duppy.jdbc;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.NoSuchElementException;
import javax.sql.DataSource;
import org.apache.commons.dbcp2.BasicDataSource;
import org.apache.commons.dbcp2.DelegatingConnection;

/** Commons DBCP 2. It connects on the caller's thread, so a caller with a permit does not wait. */
final class CommonsDbcp extends Pool {
  private final BasicDataSource dbcp;

  CommonsDbcp(DataSource source, DataSource found) {
    super(source);
    dbcp = (BasicDataSource) found;
  }

  @Override
  int maximum() {
    return dbcp.getMaxTotal();
  }

  @Override
  int opened() {
    return dbcp.getNumActive() + dbcp.getNumIdle();
  }

  /** It aborts a connection that it finds abandoned, and some drivers then still call that open. */
  @Override
  int lent() {
    return dbcp.getNumActive();
  }

  /** Its own {@code isClosed} replaces a dead connection, on the thread that asks. */
  @Override
  boolean isReturned(Connection connection) throws SQLException {
    return connection instanceof DelegatingConnection<?> guard
        ? guard.getInnermostDelegateInternal() == null
        : super.isReturned(connection);
  }

  @Override
  boolean isDisconnected(Connection connection) throws SQLException {
    if (connection instanceof DelegatingConnection<?> guard) {
      Connection own = guard.getInnermostDelegateInternal();
      return own == null || own.isClosed();
    }
    return super.isDisconnected(connection);
  }

  @Override
  boolean takesCredentials() {
    return false;
  }

  @Override
  long timeoutNanos() {
    Duration maxWait = dbcp.getMaxWaitDuration();
    long nanos = maxWait.isNegative() ? Long.MAX_VALUE : NANOSECONDS.convert(maxWait);
    return dbcp.getRemoveAbandonedOnBorrow()
        ? Math.min(nanos, NANOSECONDS.convert(dbcp.getRemoveAbandonedTimeoutDuration()))
        : nanos;
  }

  @Override
  void failForTimeout(long waitedNanos) throws SQLException {
    // It then takes leaked connections back only when somebody calls it.
    if (dbcp.getRemoveAbandonedOnBorrow()) {
      return;
    }
    String reason = "Timeout waiting for idle object, maxWaitDuration=" + dbcp.getMaxWaitDuration();
    throw new SQLException(
        "Cannot get a connection, pool error " + reason, new NoSuchElementException(reason));
  }

  @Override
  void failForInterrupt() throws SQLException {
    throw new SQLException("Cannot get a connection, general error", new InterruptedException());
  }
}
