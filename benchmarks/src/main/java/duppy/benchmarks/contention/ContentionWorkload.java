package duppy.benchmarks.contention;

import duppy.benchmarks.contention.Shared.Handlers;
import duppy.benchmarks.harness.Metric;
import duppy.benchmarks.harness.Sample;
import duppy.benchmarks.harness.Verify;
import duppy.benchmarks.harness.Workload;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.HdrHistogram.ConcurrentHistogram;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** A round of bulk requests, and urgent ones at a fixed rate, timed from when each was due. */
final class ContentionWorkload implements Workload {
  private static final long URGENT_PERIOD_NANOS = 5_000_000;

  private final Load load;
  private final Duration ramp;
  private final Supplier<Routes> contender;

  /** One for all rounds, as in a server. Each stop would make the compiler begin again. */
  private @Nullable Routes started;

  ContentionWorkload(Load load, Duration ramp, Supplier<Routes> contender) {
    this.load = load;
    this.ramp = ramp;
    this.contender = contender;
  }

  @Override
  public void close() {
    if (started != null) {
      started.close();
      started = null;
    }
  }

  @Override
  public Sample measure(Duration length) throws IOException, InterruptedException {
    Cpu cpu = Cpu.calibrated();
    Routes routes = started != null ? started : contender.get();
    started = routes;
    try (Handlers handlers = load.shared().open(cpu);
        BulkClients bulk = new BulkClients(load, routes.bulk(), handlers.bulkSlice())) {
      int requests = Math.toIntExact(Math.ceilDiv(length.toNanos(), URGENT_PERIOD_NANOS));
      Histogram latency = new ConcurrentHistogram(TimeUnit.MINUTES.toNanos(1), 3);
      CountDownLatch answered = new CountDownLatch(requests);
      bulk.start(ramp);
      long began = System.nanoTime();
      double before = bulk.requestsDone();
      for (int i = 1; i <= requests; i++) {
        long dueNanos = began + i * URGENT_PERIOD_NANOS;
        while (System.nanoTime() < dueNanos) {
          LockSupport.parkNanos(dueNanos - System.nanoTime());
        }
        Runnable request =
            () -> {
              handlers.urgent().run();
              latency.recordValue(System.nanoTime() - dueNanos);
              answered.countDown();
            };
        routes.urgent().execute(request);
      }
      double rate = (bulk.requestsDone() - before) * 1e9 / (System.nanoTime() - began);
      // The load goes on meanwhile, or its end would cut the longest waits short.
      Verify.await("urgent requests", answered);
      return Sample.ofUrgentRequests(latency)
          .and(Metric.BULK_REQUESTS, rate)
          .and(Metric.BULK_STEPS, rate * cpu.stepsIn(load.computeMillis() * 1e3) / 1e6);
    }
  }
}
