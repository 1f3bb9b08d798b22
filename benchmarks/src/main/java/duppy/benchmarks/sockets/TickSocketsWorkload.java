package duppy.benchmarks.sockets;

import duppy.benchmarks.harness.Metric;
import duppy.benchmarks.harness.Sample;
import duppy.benchmarks.harness.Verify;
import duppy.benchmarks.harness.Workload;
import duppy.benchmarks.tick.TickLog;
import duppy.benchmarks.tick.Ticker;
import java.io.IOException;
import java.time.Duration;

/** A round of ticks on the threads of a saturated server. The load outlasts the last tick. */
record TickSocketsWorkload(Starter starter, int threads, int connections) implements Workload {
  interface Starter {
    TickingServer start(Traffic traffic) throws IOException;
  }

  @Override
  public Sample measure(Duration length) throws IOException, InterruptedException {
    RoundTrips roundTrips = new RoundTrips();
    Traffic traffic = new Traffic(roundTrips);
    try (TickingServer server = starter.start(traffic);
        Saturation wrk = new Saturation(server, traffic, threads, connections, length)) {
      wrk.settle();
      Sample sample = tick(server, wrk, roundTrips, length);
      wrk.finish();
      Verify.reaches("closed connections", traffic.opened.sum(), traffic.closed::sum);
      return sample;
    }
  }

  private static Sample tick(
      TickingServer server, Saturation wrk, RoundTrips roundTrips, Duration length)
      throws InterruptedException {
    TickLog log = new TickLog(TickLog.SLOW, length);
    try (Ticker _ = server.tick(log)) {
      Thread.sleep(log.leadIn());
      roundTrips.start();
      Saturation.Served served = wrk.serve();
      roundTrips.end();
      Sample ticks = log.awaitAll();
      return roundTrips
          .addTo(ticks)
          .and(Metric.P99_IN_REQUESTS, ticks.get(Metric.P99) / served.cpuMicrosEach())
          .and(Metric.REQUESTS, served.perSecond())
          .and(Metric.REQUEST_CPU, served.cpuMicrosEach());
    }
  }
}
