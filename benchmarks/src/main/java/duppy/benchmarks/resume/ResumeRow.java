package duppy.benchmarks.resume;

import duppy.benchmarks.harness.Case;
import duppy.benchmarks.harness.Contender;
import duppy.benchmarks.harness.Jmh;
import duppy.benchmarks.harness.Metric;
import duppy.benchmarks.harness.Row;
import duppy.benchmarks.harness.Sizes;
import duppy.benchmarks.harness.Target;
import duppy.benchmarks.harness.Workload;
import java.util.List;
import java.util.Map;

/** What it costs to park a computation and resume it. */
public final class ResumeRow {
  private ResumeRow() {}

  public static Row of(Sizes sizes) {
    return new Row("resume", List.of(on(sizes, 1), on(sizes, 2)));
  }

  private static Case on(Sizes sizes, int threads) {
    return Case.brief(
        Case.workers(threads),
        Contender.each(List.of(ResumeJmh.Kind.values()), kind -> jmh(sizes, kind, threads)),
        Target.rate(Metric.TIME, 1, "virtual-threads"));
  }

  private static Workload jmh(Sizes sizes, ResumeJmh.Kind kind, int threads) {
    int turns = sizes.pick(kind == ResumeJmh.Kind.DUPPY_PORTABLE ? 20 : 400, 2);
    return new Jmh(
        ResumeJmh.class,
        "resume",
        ResumeJmh.PARTIES * turns,
        Map.of("kind", kind, "threads", threads));
  }
}
