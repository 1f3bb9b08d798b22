package duppy.jdbc;

import duppy.api.Scheduler;
import duppy.api.internal.engine.Engine;
import java.io.PrintWriter;
import java.sql.Connection;
import java.sql.ConnectionBuilder;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.ShardingKeyBuilder;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.logging.Logger;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Lends a pool's connections to the most urgent caller first.
 *
 * {@snippet :
 * DataSource ranked = RankedDataSource.of(scheduler, pool, 10).reserve(2, 10);
 * }
 *
 * <p>The connections are the pool's own, not wrapped, so they close, abort and are evicted as they
 * always do. No setting of the pool is changed. Callers wait as they do for {@link
 * duppy.api.sync.Permits}: by rank, then by flow, and none starves. A thread that holds a
 * connection already waits at rank 0, so nested transactions go first and may use the reserve.
 *
 * <p>Any thread may call any method, also before the scheduler starts and after it stops. A wait
 * blocks the thread as the pool's own would: an interrupt ends it, and a cancel does not.
 *
 * <p>On HikariCP, Commons DBCP 2 and Tomcat's pool, this follows the pool's size as it changes, and
 * a wait ends at the pool's timeout with the pool's exception. On any other, a caller that is
 * interrupted, or has waited for the {@linkplain #getLoginTimeout login timeout} (30 seconds if
 * there is none), leaves the line and calls the pool, which may have it wait again.
 */
public final class RankedDataSource implements DataSource, AutoCloseable {
  private final DataSource source;
  private final Pool pool;
  private final Lender lender;

  private RankedDataSource(Scheduler<?> scheduler, DataSource source, int size) {
    this.source = source;
    pool = Pools.behind(source);
    lender = new Lender(Engine.supportOf(scheduler).heldPermits(size), pool, size, this);
  }

  /**
   * {@return a data source in front of {@code pool}} It does not start the pool.
   *
   * @param scheduler the scheduler that gives callers their ranks
   * @param pool the pool, or a wrapper that {@linkplain #unwrap unwraps} to it. Its connections
   *     must answer {@link Connection#isClosed} at once, from any thread.
   * @param size how many connections the pool lends at most
   * @throws IllegalArgumentException if {@code size} is less than 1
   */
  public static RankedDataSource of(Scheduler<?> scheduler, DataSource pool, int size) {
    Objects.requireNonNull(scheduler, "scheduler");
    Objects.requireNonNull(pool, "pool");
    if (size < 1) {
      throw new IllegalArgumentException(
          "A data source needs a size of 1 or more, but has "
              + size
              + ". Give the pool's maximum.");
    }
    return new RankedDataSource(scheduler, pool, size);
  }

  /**
   * {@return how many connections a pool lends at most} It knows HikariCP, Commons DBCP 2 and
   * Tomcat's pool, also inside a wrapper, and any other that has a public {@code getMaxPoolSize},
   * {@code getMaxActive} or {@code getMaxTotal}. It is empty for the rest, and for a pool with no
   * limit.
   *
   * @param source any data source
   */
  public static OptionalInt sizeOf(DataSource source) {
    int size = Pools.sizeOf(source);
    return size > 0 ? OptionalInt.of(size) : OptionalInt.empty();
  }

  /**
   * Keeps the last {@code count} free connections for {@code rank} and the more urgent ones. It
   * replaces an earlier reserve for that rank, and never waits. If the pool shrinks, one connection
   * is always left to the other ranks.
   *
   * <p>Callers with no priority, such as health checks, are served at the rank that was last given
   * here, and until then at rank 1.
   *
   * @param count how many to keep: 0 or more, and less than the size
   * @param rank the least urgent rank that may take them, from 0 to 63
   * @return this data source
   * @throws IllegalArgumentException if either is out of range
   */
  public RankedDataSource reserve(int count, int rank) {
    lender.reserve(count, rank);
    return this;
  }

  /**
   * Does what {@link #reserve} does, with a count that follows the pool's size: {@code percent} of
   * it, rounded up, and at most all but one. It replaces an earlier percentage.
   *
   * @param percent from 0 to 100
   * @param rank the least urgent rank that may take them, from 0 to 63
   * @return this data source
   * @throws IllegalArgumentException if either is out of range
   */
  public RankedDataSource reservePercent(int percent, int rank) {
    lender.reservePercent(percent, rank);
    return this;
  }

  /** {@return how many callers wait for their turn} The pool's own meters do not count them. */
  public int waiting() {
    return lender.waiting();
  }

  /** Returns one of the pool's connections, once it is the caller's turn. */
  @Override
  public Connection getConnection() throws SQLException {
    return lender.lend(source::getConnection);
  }

  /** Does what {@link #getConnection()} does, if the pool lends to other users at all. */
  @Override
  public Connection getConnection(@Nullable String user, @Nullable String password)
      throws SQLException {
    return pool.takesCredentials()
        ? lender.lend(() -> source.getConnection(user, password))
        : source.getConnection(user, password);
  }

  /** Returns the pool's builder, whose connections are not ranked. */
  @Override
  public ConnectionBuilder createConnectionBuilder() throws SQLException {
    return source.createConnectionBuilder();
  }

  @Override
  public ShardingKeyBuilder createShardingKeyBuilder() throws SQLException {
    return source.createShardingKeyBuilder();
  }

  @Override
  public @Nullable PrintWriter getLogWriter() throws SQLException {
    return source.getLogWriter();
  }

  @Override
  public void setLogWriter(@Nullable PrintWriter out) throws SQLException {
    source.setLogWriter(out);
  }

  @Override
  public int getLoginTimeout() throws SQLException {
    return source.getLoginTimeout();
  }

  @Override
  public void setLoginTimeout(int seconds) throws SQLException {
    source.setLoginTimeout(seconds);
  }

  @Override
  public Logger getParentLogger() throws SQLFeatureNotSupportedException {
    return source.getParentLogger();
  }

  /** Returns this, the pool, or what the pool wraps: the first that is of that type. */
  @Override
  public <T> T unwrap(Class<T> type) throws SQLException {
    if (type.isInstance(this)) {
      return type.cast(this);
    }
    return type.isInstance(source) ? type.cast(source) : source.unwrap(type);
  }

  @Override
  public boolean isWrapperFor(Class<?> type) throws SQLException {
    return type.isInstance(this) || type.isInstance(source) || source.isWrapperFor(type);
  }

  /**
   * Closes the pool, if that can be closed. Closing the pool itself does just as well.
   *
   * @throws SQLException if the pool fails to close
   */
  @Override
  public void close() throws SQLException {
    try {
      pool.close();
    } catch (SQLException | RuntimeException failure) {
      throw failure;
    } catch (Exception failure) {
      throw new SQLException("The pool failed to close.", failure);
    }
  }

  @Override
  public String toString() {
    return "RankedDataSource[" + source + "]";
  }
}
