package duppy.jdbc;

import static duppy.jdbc.Rig.BULK;
import static duppy.jdbc.Rig.SHORT_TIMEOUT;
import static duppy.jdbc.Rig.URGENT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.metrics.IMetricsTracker;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.apache.commons.dbcp2.BasicDataSource;
import org.h2.jdbc.JdbcConnection;
import org.h2.jdbcx.JdbcConnectionPool;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** Pools that are set up in other ways, wrapped or unknown, and arguments that will not do. */
class PoolSettingsTest extends HikariFixture {
  @BeforeEach
  void startScheduler() {
    s.start();
  }

  @Test
  void thePoolIsNeitherStartedNorChangedAndCanBeUnwrapped() throws Exception {
    RankedDataSource source = RankedDataSource.of(s, pool, 10).reserve(2, URGENT);

    assertThat(pool.isRunning()).isFalse();
    assertThat(query(source)).isOne();
    assertThat(pool.getConnectionTimeout()).isEqualTo(30_000);
    assertThat(source.isWrapperFor(HikariDataSource.class)).isTrue();
    assertThat(source.unwrap(HikariDataSource.class)).isSameAs(pool);
    assertThat(source.unwrap(DataSource.class)).isSameAs(source);
  }

  @Test
  void callersWaitForADatabaseThatIsSlowToConnect() throws Exception {
    Semaphore connects = new Semaphore(1);
    pool.setMinimumIdle(1);
    pool.setDataSource(
        new DelegatingDataSource(new DriverManagerDataSource(Setup.newH2())) {
          @Override
          public Connection getConnection() throws SQLException {
            connects.acquireUninterruptibly();
            return super.getConnection();
          }
        });
    RankedDataSource source = ranked(3);
    Connection first = source.getConnection();
    var callers = Stream.generate(() -> start(BULK, () -> query(source))).limit(6).toList();
    Caller.until(() -> PoolKind.HIKARI.waiters(pool) == 2 && source.waiting() == 4);

    connects.release(2);

    for (Caller<Integer> caller : callers) {
      assertThat(caller.join()).isOne();
    }
    first.close();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theWaitInTheLineIsTakenOffHikarisTimeout(boolean isWrapped) throws Exception {
    Duration hour = Duration.ofHours(1);
    pool.setMaximumPoolSize(1);
    pool.setConnectionTimeout(hour.toMillis());
    DataSource source = isWrapped ? new DelegatingDataSource(pool) : pool;

    try (Connection _ = pool.getConnection()) {
      assertThatThrownBy(() ->
              Pools.behind(source)
                  .borrowAfter(hour.minusMillis(5).toNanos(), source::getConnection))
          .isInstanceOf(SQLTransientConnectionException.class)
          .hasMessageMatching(".* timed out after 36\\d{5}ms .*");
    }
  }

  @Test
  void hikariCountsATimeoutInTheLine() throws Exception {
    AtomicInteger timeouts = new AtomicInteger();
    pool.setConnectionTimeout(SHORT_TIMEOUT.toMillis());
    pool.setMetricsTrackerFactory((_, _) ->
        new IMetricsTracker() {
          @Override
          public void recordConnectionTimeout() {
            timeouts.incrementAndGet();
          }
        });
    RankedDataSource source = ranked(1);

    try (Connection _ = source.getConnection()) {
      assertThatThrownBy(source::getConnection).isInstanceOf(SQLTransientConnectionException.class);
    }

    assertThat(timeouts).hasValue(1);
  }

  @Test
  void aWrapperOfThePoolSeesEachBorrow() throws Exception {
    AtomicInteger borrows = new AtomicInteger();
    pool.setMaximumPoolSize(1);
    DataSource counting =
        new DelegatingDataSource(pool) {
          @Override
          public Connection getConnection() throws SQLException {
            borrows.incrementAndGet();
            return super.getConnection();
          }
        };
    RankedDataSource source = RankedDataSource.of(s, counting, 1);
    Connection held = source.getConnection();
    Caller<Integer> waiter = start(BULK, () -> query(source)).inLineOf(source);

    pool.evictConnection(held);

    assertThat(waiter.join()).isOne();
    assertThat(borrows).hasValue(2);
  }

  @Test
  void nobodyTimesOutWhileHikariIsSuspended() throws Exception {
    pool.setAllowPoolSuspension(true);
    pool.setConnectionTimeout(SHORT_TIMEOUT.toMillis());
    RankedDataSource source = ranked(1);
    Connection held = source.getConnection();
    pool.getHikariPoolMXBean().suspendPool();
    Caller<Integer> waiter = start(BULK, () -> query(source)).inLineOf(source);
    Caller.until(() -> source.waiting() == 0);

    held.close();
    pool.getHikariPoolMXBean().resumePool();

    assertThat(waiter.join()).isOne();
  }

  @Test
  void aShrunkHikariLendsItsSurplusAsTheBareOneDoes() throws Exception {
    RankedDataSource source = ranked(3);
    Rig.closeAll(take(source, 3, BULK));

    pool.setMaximumPoolSize(1);

    assertThat(take(source, 3, BULK)).doesNotHaveDuplicates();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 50})
  void theLineFormsAtTheSmallerOfTheSizeAndThePoolsMaximum(int size) throws Exception {
    pool.setMaximumPoolSize(2);
    RankedDataSource source = RankedDataSource.of(s, pool, size);
    List<Connection> held = take(source, Math.min(size, 2), BULK);
    Caller<Integer> waiter = start(BULK, () -> query(source)).inLineOf(source);

    Rig.closeAll(held);

    assertThat(waiter.join()).isOne();
  }

  @Test
  @SuppressWarnings("deprecation") // DBCP warns of this way to do it, and still offers it.
  void dbcpStillTakesBackAnAbandonedConnection() throws Exception {
    try (BasicDataSource dbcp = new BasicDataSource()) {
      dbcp.setUrl(Setup.newH2());
      dbcp.setMaxTotal(1);
      dbcp.setRemoveAbandonedOnBorrow(true);
      dbcp.setRemoveAbandonedTimeout(Duration.ofMillis(50));
      RankedDataSource source = RankedDataSource.of(s, dbcp, 1);
      var _ = source.getConnection();

      assertThat(query(source)).isOne();
      // From here on, only a permit lets a caller at the pool.
      dbcp.setRemoveAbandonedOnBorrow(false);
      assertThat(query(source)).isOne();
    }
  }

  @Test
  void lookingForReturnsDoesNotMakeDbcpReplaceADeadConnection() throws Exception {
    try (BasicDataSource dbcp = new BasicDataSource()) {
      dbcp.setUrl(Setup.newH2());
      dbcp.setMaxTotal(2);
      RankedDataSource source = RankedDataSource.of(s, dbcp, 2);
      Connection dead = source.getConnection();
      Connection healthy = source.getConnection();
      dead.unwrap(JdbcConnection.class).close();
      Caller<Connection> waiter = start(URGENT, source::getConnection);

      healthy.close();
      try (Connection _ = waiter.join()) {
        assertThat(dbcp.getNumActive()).isEqualTo(2);
      }
    }
  }

  @Test
  void lookingForReturnsDoesNotCountAsUseInTomcatsPool() throws Exception {
    var tomcat =
        (org.apache.tomcat.jdbc.pool.DataSource)
            PoolKind.TOMCAT.open(Setup.newH2(), 1, Duration.ofSeconds(5));
    tomcat.setRemoveAbandoned(true);
    tomcat.setRemoveAbandonedTimeout(1);
    tomcat.setTimeBetweenEvictionRunsMillis(1_000);
    tomcat.setJdbcInterceptors("ResetAbandonedTimer");
    try (RankedDataSource source = RankedDataSource.of(s, tomcat, 1)) {
      var _ = source.getConnection();

      assertThat(query(source)).isOne();
    }
  }

  @Test
  void anUnknownPoolIsRankedAndGivesItsOwnTimeout() throws Exception {
    JdbcConnectionPool unknown = JdbcConnectionPool.create(Setup.newH2(), "", "");
    unknown.setMaxConnections(1);
    RankedDataSource source = RankedDataSource.of(s, unknown, 1);
    Connection held = source.getConnection();
    Caller<Connection> bulk = start(BULK, source::getConnection).inLineOf(source);
    Caller<Connection> urgent = start(URGENT, source::getConnection).inLineOf(source);

    held.close();
    Connection ofUrgent = urgent.join();
    assertThat(bulk.isDone()).isFalse();
    ofUrgent.close();

    try (Connection _ = bulk.join()) {
      unknown.setLoginTimeout(1);
      assertThatThrownBy(source::getConnection).hasMessage("Login timeout");
    }
    assertThat(query(source)).isOne();
    unknown.dispose();
  }

  @ParameterizedTest
  @EnumSource(PoolKind.class)
  void closingItClosesThePool(PoolKind kind) throws Exception {
    DataSource closing = kind.open(Setup.newH2(), 1, Rig.USUAL_TIMEOUT);
    RankedDataSource source = RankedDataSource.of(s, closing, 1);
    Connection physical;
    try (Connection connection = source.getConnection()) {
      physical = connection.unwrap(org.h2.jdbc.JdbcConnection.class);
    }

    source.close();

    assertThat(physical.isClosed()).isTrue();
  }

  @Test
  void aFailedBorrowKeepsNoPermit() throws Exception {
    RankedDataSource source = ranked(1);
    pool.close();

    for (int i = 0; i < 3; i++) {
      assertThatThrownBy(source::getConnection).hasMessageContaining("has been closed");
    }
  }

  @Test
  void badArgumentsAreNamed() {
    RankedDataSource source = ranked(10);

    assertThatIllegalArgumentException()
        .isThrownBy(() -> RankedDataSource.of(s, pool, 0))
        .withMessageContaining("a size of 1 or more, but has 0");
    assertThatNullPointerException()
        .isThrownBy(() -> RankedDataSource.of(s, null, 1))
        .withMessage("pool");
    for (int count : List.of(-1, 10)) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> source.reserve(count, URGENT))
          .withMessageContaining("0 to 9 of these 10 connections");
    }
    assertThatIllegalArgumentException()
        .isThrownBy(() -> source.reserve(1, 64))
        .withMessageContaining("a rank of 0 to 63");
  }
}
