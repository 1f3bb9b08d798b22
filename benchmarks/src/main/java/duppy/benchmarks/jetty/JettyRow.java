package duppy.benchmarks.jetty;

import duppy.benchmarks.harness.Case;
import duppy.benchmarks.harness.Contender;
import duppy.benchmarks.harness.Metric;
import duppy.benchmarks.harness.Row;
import duppy.benchmarks.harness.Sizes;
import duppy.benchmarks.harness.Target;
import java.time.Duration;
import java.util.List;

/** Urgent requests to an unmodified Jetty that bulk requests overload. */
public final class JettyRow {
  private JettyRow() {}

  public static Row of(Sizes sizes) {
    return new Row("jetty", List.of("wrk"), List.of(withWaitsOf(2, sizes), withWaitsOf(20, sizes)));
  }

  private static Case withWaitsOf(int millis, Sizes sizes) {
    return Case.of(
        "waits of " + millis + " ms",
        3_000,
        3_000,
        Contender.each(
            List.of(JettyService.Kind.values()),
            kind -> new JettyWorkload(kind, sizes.pick(512, 4), Duration.ofMillis(millis))),
        Target.ratio(Metric.URGENT_P99, 0.05, "virtual-threads"),
        Target.rate(Metric.BULK_REQUESTS, 0.95, "virtual-threads"));
  }
}
