package duppy.benchmarks.jetty;

import duppy.benchmarks.harness.Metric;
import duppy.benchmarks.harness.Sample;
import duppy.benchmarks.harness.Verify;
import duppy.benchmarks.harness.Workload;
import duppy.benchmarks.sockets.Wrk;
import java.time.Duration;

/** A round of bulk requests from wrk, and urgent ones at a fixed rate beside them. */
record JettyWorkload(JettyService.Kind kind, int connections, Duration bulkWait)
    implements Workload {
  @Override
  public Sample measure(Duration length) throws Exception {
    try (JettyService service = new JettyService(kind, bulkWait);
        UrgentClients urgent = new UrgentClients(service.port());
        Wrk wrk = new Wrk(service.port(), 1, connections, length.plusSeconds(30))) {
      Verify.reaches(
          "bulk requests", 1, () -> service.bulkServed.sum() >= 2L * connections ? 1 : 0);
      long start = System.nanoTime();
      long before = service.bulkServed.sum();
      Sample latency = urgent.send(length);
      double rate = (service.bulkServed.sum() - before) * 1e9 / (System.nanoTime() - start);
      long replies = wrk.finish();
      long unread = service.bulkServed.sum() - replies;
      Verify.that(
          unread >= 0 && unread <= connections,
          "wrk read " + replies + " replies, and the server's count is off by " + unread + ".");
      return latency.and(Metric.BULK_REQUESTS, rate);
    }
  }
}
