package duppy.benchmarks.jdbc;

import com.zaxxer.hikari.HikariDataSource;
import duppy.api.Band;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.benchmarks.harness.Verify;
import duppy.benchmarks.peers.Schedulers;
import duppy.jdbc.RankedDataSource;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import javax.sql.DataSource;

/** A full HikariCP on H2 in memory, and a scheduler for its callers. */
final class Database implements AutoCloseable {
  static final int CONNECTIONS = 10;
  static final int RESERVE = 2;
  static final Priority URGENT = Priority.direct(10);
  static final Priority BULK = Priority.direct(40);

  final Scheduler<Priority> scheduler = Schedulers.banded(2, Band.ranks(40, 49).maxPending(1_000));
  final DataSource source;

  private final HikariDataSource pool = new HikariDataSource();

  Database(Front front) throws SQLException {
    pool.setJdbcUrl("jdbc:h2:mem:");
    pool.setMaximumPoolSize(CONNECTIONS);
    pool.getConnection().close();
    Verify.reaches("connections", CONNECTIONS, pool.getHikariPoolMXBean()::getTotalConnections);
    source =
        front == Front.BARE
            ? pool
            : RankedDataSource.of(scheduler, pool, CONNECTIONS)
                .reserve(front == Front.RESERVING ? RESERVE : 0, URGENT.rank());
  }

  static void query(Connection connection) throws SQLException {
    try (PreparedStatement sql = connection.prepareStatement("SELECT 1");
        ResultSet rows = sql.executeQuery()) {
      Verify.that(rows.next(), "The query gave no row.");
    }
  }

  @Override
  public void close() {
    scheduler.close();
    pool.close();
  }
}
