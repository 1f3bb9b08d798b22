package duppy.web.shop;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import javax.sql.DataSource;
import org.springframework.stereotype.Component;

/** Lends connections from the pool, for queries that take at least as long as the options say. */
@Component
class Database {
  interface RowReader<T> {
    T read(ResultSet row) throws SQLException;
  }

  private final DataSource pool;
  private final Duration queryTime;

  Database(DataSource pool, Options options) {
    this.pool = pool;
    queryTime = options.queryTime();
  }

  Session open() throws SQLException {
    return new Session(pool.getConnection(), queryTime);
  }

  /** One connection, until this is closed. */
  record Session(Connection connection, Duration queryTime) implements AutoCloseable {
    <T> List<T> query(String sql, RowReader<T> reader, long... arguments)
        throws SQLException, InterruptedException {
      long startNanos = System.nanoTime();
      List<T> found = new ArrayList<>();
      try (PreparedStatement statement = connection.prepareStatement(sql)) {
        for (int i = 0; i < arguments.length; i++) {
          statement.setLong(i + 1, arguments[i]);
        }
        try (ResultSet rows = statement.executeQuery()) {
          while (rows.next()) {
            found.add(reader.read(rows));
          }
        }
      }
      Duration left = queryTime.minusNanos(System.nanoTime() - startNanos);
      if (left.isPositive()) {
        Thread.sleep(left);
      }
      return found;
    }

    @Override
    public void close() throws SQLException {
      connection.close();
    }
  }
}
