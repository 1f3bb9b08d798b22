package duppy.benchmarks.scaling;

import duppy.benchmarks.harness.Case;
import duppy.benchmarks.harness.Contender;
import duppy.benchmarks.harness.Jmh;
import duppy.benchmarks.harness.Metric;
import duppy.benchmarks.harness.Row;
import duppy.benchmarks.harness.Sizes;
import duppy.benchmarks.harness.Target;
import duppy.benchmarks.harness.Workload;
import duppy.benchmarks.sockets.ServerKind;
import duppy.benchmarks.sockets.SocketWorkload;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;

/** Duppy against itself, with ten times as many waiting. */
public final class ScalingRow {
  /** A scan would cost 10 times as much, a logarithm 1.2 to 1.35; the rest is for the caches. */
  private static final double LOGARITHMIC = 1.5;

  private ScalingRow() {}

  public static Row of(Sizes sizes) {
    int shrink = sizes.pick(1, 100);
    return new Row(
        "scaling",
        List.of("wrk"),
        List.of(
            tenfold(
                "timer",
                50_000,
                Metric.TIME,
                waiting ->
                    new Jmh(
                        WaitingTimersJmh.class,
                        "setAndCancel",
                        1_000,
                        Map.of("waiting", waiting / shrink))),
            tenfold(
                "ready task",
                10_000,
                Metric.TIME,
                waiting ->
                    new Jmh(
                        ReadyTasksJmh.class,
                        "circulate",
                        1_000_000 / shrink,
                        Map.of("waiting", waiting / shrink))),
            // Both ends of a silent connection are in one process, and 18,000 descriptors fit.
            tenfold(
                "active socket",
                900,
                Metric.REQUEST_CPU,
                waiting ->
                    new SocketWorkload(
                        ServerKind.DUPPY, sizes.serverThreads(), 64, waiting / shrink))));
  }

  private static Case tenfold(String name, int few, Metric metric, IntFunction<Workload> workload) {
    Contender small = new Contender(few + "-waiting", workload.apply(few));
    Contender large = new Contender(10 * few + "-waiting", workload.apply(10 * few));
    return Case.of(
        name,
        600,
        400,
        List.of(small, large),
        Target.ratio(metric, LOGARITHMIC, small.name()).about(large.name()));
  }
}
