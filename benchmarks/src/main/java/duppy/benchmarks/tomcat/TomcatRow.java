package duppy.benchmarks.tomcat;

import duppy.benchmarks.harness.Case;
import duppy.benchmarks.harness.Contender;
import duppy.benchmarks.harness.Metric;
import duppy.benchmarks.harness.Row;
import duppy.benchmarks.harness.Sizes;
import duppy.benchmarks.harness.Target;
import java.util.List;

/** What ranked threads and the filter cost a Tomcat that has nothing to put in order. */
public final class TomcatRow {
  private TomcatRow() {}

  public static Row of(Sizes sizes) {
    Case trivialRoute =
        Case.of(
            "a trivial route, saturated",
            8_000,
            3_000,
            Contender.each(
                List.of(TomcatService.Kind.values()),
                kind -> new TomcatWorkload(kind, sizes.pick(64, 4))),
            Target.rate(Metric.REQUESTS, 0.97, "virtual-threads"));
    return new Row("tomcat", List.of("wrk"), List.of(trivialRoute));
  }
}
