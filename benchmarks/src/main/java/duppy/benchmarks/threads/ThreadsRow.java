package duppy.benchmarks.threads;

import duppy.benchmarks.harness.Case;
import duppy.benchmarks.harness.Contender;
import duppy.benchmarks.harness.Jmh;
import duppy.benchmarks.harness.Metric;
import duppy.benchmarks.harness.Row;
import duppy.benchmarks.harness.Sizes;
import duppy.benchmarks.harness.Target;
import java.util.List;
import java.util.Map;

/** What a ranked thread costs, beside a plain virtual thread. */
public final class ThreadsRow {
  private ThreadsRow() {}

  public static Row of(Sizes sizes) {
    int turns = ThreadsJmh.PAIRS * sizes.pick(400, 2);
    return new Row(
        "threads",
        List.of(
            on("start and join", "startAndJoin", sizes.pick(50_000, 100), 1),
            on("start and join", "startAndJoin", sizes.pick(50_000, 100), 2),
            on("park and unpark", "parkAndUnpark", turns, 1),
            on("park and unpark", "parkAndUnpark", turns, 2),
            on("sleep", "sleep", sizes.pick(100_000, 100), 1),
            on("sleep", "sleep", sizes.pick(100_000, 100), 2)));
  }

  private static Case on(String name, String method, int operations, int threads) {
    return Case.brief(
        name + ", " + Case.workers(threads),
        Contender.each(
            List.of(ThreadKind.values()),
            kind ->
                new Jmh(
                    ThreadsJmh.class,
                    method,
                    operations,
                    Map.of("kind", kind, "threads", threads))),
        Target.rate(Metric.TIME, 0.9, "virtual-threads"));
  }
}
