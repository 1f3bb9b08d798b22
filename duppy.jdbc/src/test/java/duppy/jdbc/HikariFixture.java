package duppy.jdbc;

import com.zaxxer.hikari.HikariDataSource;
import duppy.api.Band;
import duppy.api.Priority;
import duppy.api.Scheduler;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;

/** HikariCP on H2 and a scheduler with a band of bulk work, neither of which has started. */
abstract class HikariFixture {
  final Scheduler<Priority> s =
      Scheduler.standard().band(Band.ranks(40, 49).maxWait(Duration.ofSeconds(30))).build();
  final HikariDataSource pool = new HikariDataSource();

  HikariFixture() {
    pool.setJdbcUrl(Setup.newH2());
  }

  @AfterEach
  void closeBoth() {
    s.close();
    pool.close();
  }

  RankedDataSource ranked(int size) {
    pool.setMaximumPoolSize(size);
    return RankedDataSource.of(s, pool, size);
  }

  <T> Caller<T> start(int rank, Callable<T> body) {
    return Caller.ranked(s, rank, body);
  }

  /** Each is borrowed by a thread of its own, so that no caller counts as its holder. */
  List<Connection> take(DataSource source, int count, int rank) throws Exception {
    List<Connection> held = new ArrayList<>();
    while (held.size() < count) {
      held.add(start(rank, source::getConnection).join());
    }
    return held;
  }

  static int query(DataSource source) throws SQLException {
    try (Connection connection = source.getConnection()) {
      return Rig.query(connection);
    }
  }
}
