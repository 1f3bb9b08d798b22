package duppy.benchmarks.timers;

import duppy.benchmarks.harness.Case;
import duppy.benchmarks.harness.Contender;
import duppy.benchmarks.harness.Jmh;
import duppy.benchmarks.harness.Metric;
import duppy.benchmarks.harness.Row;
import duppy.benchmarks.harness.Sizes;
import duppy.benchmarks.harness.Target;
import java.util.List;
import java.util.Map;

/** What a timer costs. Netty's wheel is reported but is no target, as it rounds to its tick. */
public final class TimerRow {
  private TimerRow() {}

  public static Row of(Sizes sizes) {
    return new Row(
        "timers",
        List.of(
            timers(sizes, "set and cancel, outside", "cancelOutside"),
            timers(sizes, "set and cancel, in a task", "cancelInside"),
            timers(sizes, "set and fire", "fire")));
  }

  private static Case timers(Sizes sizes, String name, String method) {
    int count = sizes.pick(500_000, 1_000);
    return Case.brief(
        name,
        Contender.each(
            List.of(TimerKind.values()),
            kind -> new Jmh(TimerJmh.class, method, count, Map.of("kind", kind))),
        Target.rate(Metric.TIME, 1.5, "fork-join", "scheduled-pool", "netty-nio", "netty-epoll"));
  }
}
