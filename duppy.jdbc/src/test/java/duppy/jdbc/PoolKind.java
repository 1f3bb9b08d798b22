package duppy.jdbc;

import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import javax.sql.DataSource;
import org.apache.commons.dbcp2.BasicDataSource;

/** The pools under test, each with its defaults but for the size and the timeout. */
enum PoolKind {
  HIKARI {
    @Override
    DataSource open(String url, int size, Duration timeout) throws Exception {
      HikariDataSource pool = new HikariDataSource();
      pool.setJdbcUrl(url);
      pool.setMaximumPoolSize(size);
      pool.setConnectionTimeout(timeout.toMillis());
      if (timeout.compareTo(Rig.USUAL_TIMEOUT) < 0) {
        // It connects in the background, which must not use up a short timeout.
        pool.getConnection().close();
        awaitFull(pool);
      }
      return pool;
    }

    @Override
    void awaitFull(DataSource pool) throws Exception {
      HikariDataSource hikari = (HikariDataSource) pool;
      Caller.until(
          () -> hikari.getHikariPoolMXBean().getTotalConnections() == hikari.getMaximumPoolSize());
    }

    @Override
    void resize(DataSource pool, int size) {
      ((HikariDataSource) pool).getHikariConfigMXBean().setMaximumPoolSize(size);
    }

    @Override
    void evict(DataSource pool, Connection connection) {
      ((HikariDataSource) pool).evictConnection(connection);
    }

    @Override
    int waiters(DataSource pool) {
      return ((HikariDataSource) pool).getHikariPoolMXBean().getThreadsAwaitingConnection();
    }
  },

  DBCP {
    @Override
    DataSource open(String url, int size, Duration timeout) {
      BasicDataSource pool = new BasicDataSource();
      pool.setUrl(url);
      pool.setMaxTotal(size);
      pool.setMaxWait(timeout);
      return pool;
    }

    @Override
    void resize(DataSource pool, int size) {
      ((BasicDataSource) pool).setMaxTotal(size);
    }

    @Override
    void evict(DataSource pool, Connection connection) {
      ((BasicDataSource) pool).invalidateConnection(connection);
    }

    @Override
    int waiters(DataSource pool) {
      return ((BasicDataSource) pool).getConnectionPool().getNumWaiters();
    }
  },

  TOMCAT {
    @Override
    DataSource open(String url, int size, Duration timeout) {
      var pool = new org.apache.tomcat.jdbc.pool.DataSource();
      pool.setUrl(url);
      pool.setDriverClassName("org.h2.Driver");
      pool.setUsername("");
      pool.setPassword("");
      pool.setInitialSize(1);
      pool.setMinIdle(1);
      pool.setMaxIdle(size);
      pool.setMaxActive(size);
      pool.setMaxWait((int) timeout.toMillis());
      return pool;
    }

    @Override
    void resize(DataSource pool, int size) {
      ((org.apache.tomcat.jdbc.pool.DataSource) pool).setMaxActive(size);
    }

    @Override
    void evict(DataSource pool, Connection connection) throws SQLException {
      ((org.apache.tomcat.jdbc.pool.DataSource) pool).purgeOnReturn();
      connection.close();
    }

    @Override
    int waiters(DataSource pool) {
      return ((org.apache.tomcat.jdbc.pool.DataSource) pool).getWaitCount();
    }

    @Override
    void close(DataSource pool) {
      ((org.apache.tomcat.jdbc.pool.DataSource) pool).close(true);
    }
  };

  abstract DataSource open(String url, int size, Duration timeout) throws Exception;

  abstract void resize(DataSource pool, int size);

  /** Throws a connection away as that pool has its users do. */
  abstract void evict(DataSource pool, Connection connection) throws SQLException;

  abstract int waiters(DataSource pool);

  /** Returns once a pool that connects in the background has done so. */
  void awaitFull(DataSource pool) throws Exception {}

  void close(DataSource pool) throws Exception {
    ((AutoCloseable) pool).close();
  }
}
