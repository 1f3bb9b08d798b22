package duppy.benchmarks.tomcat;

import duppy.benchmarks.harness.JitCompiler;
import duppy.benchmarks.harness.Metric;
import duppy.benchmarks.harness.Sample;
import duppy.benchmarks.harness.Usage;
import duppy.benchmarks.harness.Verify;
import duppy.benchmarks.harness.Workload;
import duppy.benchmarks.sockets.Wrk;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** Rounds of requests from wrk. One server takes them all, since a new one undoes compiled code. */
final class TomcatWorkload implements Workload {
  private final TomcatService.Kind kind;
  private final int connections;
  private @Nullable TomcatService service;

  TomcatWorkload(TomcatService.Kind kind, int connections) {
    this.kind = kind;
    this.connections = connections;
  }

  @Override
  public Sample measure(Duration length) throws Exception {
    if (service == null) {
      TomcatService started = new TomcatService(kind);
      service = started;
      JitCompiler.repeatUntilQuiet(0.02, () -> serve(started, length.dividedBy(4)));
    }
    return serve(service, length);
  }

  private Sample serve(TomcatService service, Duration length) throws Exception {
    LongAdder served = service.served;
    long earlier = served.sum();
    try (Wrk wrk = new Wrk(service.port(), 1, connections, length.plusSeconds(30))) {
      awaitMore(served, 3L * connections);
      Usage start = Usage.soFar();
      long before = served.sum();
      Thread.sleep(length);
      awaitMore(served, 1);
      long requests = served.sum() - before;
      Usage used = Usage.since(start);
      long replies = wrk.finish();
      // The last requests of the round before may be served in this one.
      long unread = served.sum() - earlier - replies;
      Verify.that(
          unread >= 0 && unread <= 2L * connections,
          "wrk read " + replies + " replies, and the server's count is off by " + unread + ".");
      return Sample.of(Metric.REQUESTS, requests * 1e9 / used.nanos())
          .and(Metric.REQUEST_CPU, used.cpuNanos() / 1e3 / requests);
    }
  }

  private static void awaitMore(LongAdder served, long more) {
    long before = served.sum();
    Verify.reaches("requests", more, () -> Math.min(more, served.sum() - before));
  }

  @Override
  public void close() throws IOException {
    if (service != null) {
      service.close();
      service = null;
    }
  }
}
