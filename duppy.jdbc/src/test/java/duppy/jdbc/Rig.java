package duppy.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.Priority;
import duppy.api.Scheduler;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import javax.sql.DataSource;

/** A new pool, bare or ranked with a reserve of one, and a running scheduler. */
final class Rig implements AutoCloseable {
  static final int SIZE = 3;
  static final int URGENT = 10;
  static final int BULK = 40;
  static final Duration USUAL_TIMEOUT = Duration.ofSeconds(30);

  /** The least that HikariCP takes. */
  static final Duration SHORT_TIMEOUT = Duration.ofMillis(250);

  final Scheduler<Priority> scheduler = Scheduler.standard().build();
  final PoolKind kind;
  final DataSource pool;

  /** What the application uses. */
  final DataSource source;

  private final Duration timeout;
  private int size = SIZE;

  Rig(Setup setup, Duration timeout, boolean isRanked) throws Exception {
    this.timeout = timeout;
    kind = setup.kind;
    pool = kind.open(setup.url(), SIZE, timeout);
    source = isRanked ? RankedDataSource.of(scheduler, pool, SIZE).reserve(1, URGENT) : pool;
    scheduler.start();
  }

  int size() {
    return size;
  }

  void resize(int newSize) {
    size = newSize;
    kind.resize(pool, newSize);
  }

  List<Connection> borrow(int count) throws SQLException {
    List<Connection> held = new ArrayList<>();
    while (held.size() < count) {
      held.add(source.getConnection());
    }
    return held;
  }

  static void closeAll(List<Connection> held) throws SQLException {
    for (Connection connection : held) {
      connection.close();
    }
    held.clear();
  }

  /** Borrows, queries and gives back. It returns 1. */
  int query() throws SQLException {
    try (Connection connection = source.getConnection()) {
      return query(connection);
    }
  }

  static int query(Connection connection) throws SQLException {
    try (Statement sql = connection.createStatement();
        ResultSet rows = sql.executeQuery("SELECT 1")) {
      rows.next();
      return rows.getInt(1);
    }
  }

  <T> Caller<T> start(int rank, Callable<T> body) {
    return Caller.ranked(scheduler, rank, body);
  }

  /** Returns once it waits, in the line or in the bare pool. */
  <T> Caller<T> waiting(Caller<T> caller) throws Exception {
    Caller.until(() -> source.equals(pool) ? kind.waiters(pool) > 0 : caller.waitsFor(source));
    return caller;
  }

  /** Also checks that no permit has been gained: one more caller has to wait its turn. */
  void assertEveryConnectionCanBeBorrowed() throws Exception {
    List<Connection> held = borrow(size);
    for (Connection connection : held) {
      assertThat(query(connection)).isOne();
    }
    // With a short timeout, it may leave the line before it is seen there.
    if (timeout.equals(USUAL_TIMEOUT)) {
      Caller<String> extra = Caller.platform(() -> Outcome.of(this::query));
      Caller.until(() -> extra.waitsFor(source) || kind.waiters(pool) > 0);
      assertThat(kind.waiters(pool)).isZero();
      assertThat(extra.interruptAndJoin()).contains("InterruptedException");
    }
    closeAll(held);
  }

  @Override
  public void close() throws Exception {
    scheduler.close();
    kind.close(pool);
  }
}
