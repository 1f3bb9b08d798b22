package duppy.benchmarks.jdbc;

import duppy.benchmarks.harness.Verify;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Clients that each run one transaction after another, and mostly wait in it. */
final class BulkClients {
  private record Transaction(long beganNanos, long endedNanos) {
    double partWithin(long fromNanos, long toNanos) {
      long overlap = Math.min(endedNanos, toNanos) - Math.max(beganNanos, fromNanos);
      return Math.max(0, (double) overlap / (endedNanos - beganNanos));
    }
  }

  private final Database database;
  private final Duration length;
  private final List<FutureTask<Boolean>> clients = new ArrayList<>();
  private final Queue<Transaction> done = new ConcurrentLinkedQueue<>();
  private volatile boolean isOver;

  BulkClients(Database database, Duration length) {
    this.database = database;
    this.length = length;
  }

  /** The first to get connections start apart, so that they do not all return them at once. */
  void start(int count) {
    for (int i = 0; i < count; i++) {
      FutureTask<Boolean> client = new FutureTask<>(this::run);
      clients.add(client);
      database.scheduler.threadFactory(Database.BULK).newThread(client).start();
      LockSupport.parkNanos(i < Database.CONNECTIONS ? length.toNanos() / Database.CONNECTIONS : 0);
    }
    Verify.reaches("first transactions", 1, () -> count == 0 || !done.isEmpty() ? 1 : 0);
  }

  private boolean run() throws SQLException, InterruptedException {
    while (!isOver) {
      try (Connection connection = database.source.getConnection()) {
        if (!isOver) {
          long beganNanos = System.nanoTime();
          connection.setAutoCommit(false);
          Database.query(connection);
          Thread.sleep(length);
          connection.commit();
          done.add(new Transaction(beganNanos, System.nanoTime()));
        }
      }
      // As for a reply and the next request. With none, it would take its own connection back.
      Thread.sleep(1);
    }
    return true;
  }

  /** Throws if a client failed. */
  void stop() throws Exception {
    isOver = true;
    for (FutureTask<Boolean> client : clients) {
      client.get(20, TimeUnit.SECONDS);
    }
  }

  /** Counts the parts of those that lie across an end, since a round has few long ones. */
  double ratePerSecond(long fromNanos, long toNanos) {
    double count = done.stream().mapToDouble(each -> each.partWithin(fromNanos, toNanos)).sum();
    return count * 1e9 / (toNanos - fromNanos);
  }
}
