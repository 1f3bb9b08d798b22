package duppy.benchmarks.jdbc;

import duppy.api.sync.Gate;
import java.sql.SQLException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** One ranked thread, inside a ticket as a request is, borrows and returns while nobody waits. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init")
public class BorrowJmh {
  @Param("BARE")
  public Front front;

  @Param("100000")
  public int operations;

  private Database database;

  @Setup
  public void start() throws SQLException {
    database = new Database(front);
  }

  @TearDown
  public void stop() {
    database.close();
  }

  @Benchmark
  public boolean borrowAndReturn() throws Exception {
    FutureTask<Boolean> request =
        new FutureTask<>(() -> {
          try (var _ = Gate.of(database.scheduler, Database.BULK).enter("tenant")) {
            for (int i = 0; i < operations; i++) {
              database.source.getConnection().close();
            }
          }
          return true;
        });
    database.scheduler.threadFactory(Database.URGENT).newThread(request).start();
    return request.get(20, TimeUnit.SECONDS);
  }
}
