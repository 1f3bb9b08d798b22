package duppy.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.sync.Gate;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;

/** The samples in the manual. */
class RecipeTest extends HikariFixture {
  static DataSource ranked(Scheduler<Priority> s, HikariDataSource pool) {
    return RankedDataSource.of(s, pool, pool.getMaximumPoolSize()).reserve(2, 10);
  }

  static void export(Scheduler<Priority> s, DataSource source) throws SQLException {
    try (var _ = Gate.of(s, Priority.direct(40)).enterWhenFree("export");
        Connection connection = source.getConnection()) {
      writeRows(connection);
    }
  }

  private static void writeRows(Connection connection) throws SQLException {
    assertThat(Rig.query(connection)).isOne();
  }

  @Test
  void aJobInsideATicketLeavesTheReserveAlone() throws Exception {
    s.start();
    DataSource source = ranked(s, pool);
    List<Connection> held = take(source, 8, Rig.BULK);
    Caller<Boolean> job =
        Caller.platform(() -> {
          export(s, source);
          return true;
        });
    job.inLineOf(source.unwrap(RankedDataSource.class));

    assertThat(query(source)).isOne();
    Rig.closeAll(held);
    assertThat(job.join()).isTrue();
  }
}
