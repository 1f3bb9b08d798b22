package duppy.benchmarks.jdbc;

import duppy.benchmarks.harness.CpuClock;
import duppy.benchmarks.harness.Metric;
import duppy.benchmarks.harness.Sample;
import duppy.benchmarks.harness.Workload;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/**
 * A round of bulk transactions, and urgent queries at a fixed rate, timed from when each was due.
 */
final class Transactions implements Workload {
  private static final long URGENT_PERIOD_NANOS = 5_000_000;

  private final Front front;
  private final int clients;
  private final Duration transaction;

  /** One for all rounds, as in a server. */
  private @Nullable Database started;

  Transactions(Front front, int clients, Duration transaction) {
    this.front = front;
    this.clients = clients;
    this.transaction = transaction;
  }

  @Override
  public Sample measure(Duration length) throws Exception {
    Database database = started != null ? started : new Database(front);
    started = database;
    CpuClock cpu = new CpuClock(ProcessHandle.current());
    BulkClients bulk = new BulkClients(database, transaction);
    Histogram latency = new Histogram(TimeUnit.MINUTES.toNanos(1), 3);
    long began;
    long ended;
    long cpuNanos;
    try {
      bulk.start(clients);
      began = System.nanoTime();
      cpuNanos = -cpu.nanos();
      List<FutureTask<Long>> queries = sendUrgent(database, began, length);
      cpuNanos += cpu.nanos();
      ended = System.nanoTime();
      // The load goes on meanwhile, or its end would cut the longest waits short.
      for (FutureTask<Long> query : queries) {
        latency.recordValue(query.get(20, TimeUnit.SECONDS));
      }
    } finally {
      bulk.stop();
    }
    return Sample.ofUrgentRequests(latency)
        .and(Metric.BULK_REQUESTS, bulk.ratePerSecond(began, ended))
        .and(Metric.CPU, 100.0 * cpuNanos / (ended - began));
  }

  private static List<FutureTask<Long>> sendUrgent(Database database, long began, Duration length) {
    ThreadFactory threads = database.scheduler.threadFactory(Database.URGENT);
    List<FutureTask<Long>> queries = new ArrayList<>();
    for (long i = 1; i <= Math.ceilDiv(length.toNanos(), URGENT_PERIOD_NANOS); i++) {
      long dueNanos = began + i * URGENT_PERIOD_NANOS;
      while (System.nanoTime() < dueNanos) {
        LockSupport.parkNanos(dueNanos - System.nanoTime());
      }
      FutureTask<Long> query = new FutureTask<>(() -> latencyOfQuery(database, dueNanos));
      queries.add(query);
      threads.newThread(query).start();
    }
    return queries;
  }

  private static long latencyOfQuery(Database database, long dueNanos) throws SQLException {
    try (Connection connection = database.source.getConnection()) {
      Database.query(connection);
    }
    return System.nanoTime() - dueNanos;
  }

  @Override
  public void close() {
    if (started != null) {
      started.close();
      started = null;
    }
  }
}
