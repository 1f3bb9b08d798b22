package duppy.benchmarks.sockets;

import duppy.benchmarks.harness.Case;
import duppy.benchmarks.harness.Contender;
import duppy.benchmarks.harness.Metric;
import duppy.benchmarks.harness.Row;
import duppy.benchmarks.harness.Sizes;
import duppy.benchmarks.harness.Target;
import java.util.List;

/** Request and reply over loopback. */
public final class SocketRow {
  static final String DIRECT = Contender.nameOf(ServerKind.DUPPY_DIRECT);

  /** Not 0, since the measuring allocates a little. The smallest object has 16 bytes. */
  private static final double LESS_THAN_AN_OBJECT = 1;

  private SocketRow() {}

  public static Row of(Sizes sizes) {
    // wrk limits the rate on a small machine, so the targets are on what a request costs.
    Target[] targets = {
      Target.ratio(Metric.REQUEST_CPU, 1.05, "netty-nio"),
      Target.ratio(Metric.REQUEST_CPU, 1.15, Contender.DUPPY).about(DIRECT),
      Target.limit(Metric.REQUEST_BYTES, LESS_THAN_AN_OBJECT),
      Target.limit(Metric.REQUEST_BYTES, LESS_THAN_AN_OBJECT).about(DIRECT)
    };
    return new Row(
        "sockets",
        List.of("wrk"),
        List.of(
            Case.of("1 connection", 700, 500, servers(sizes, 1)),
            Case.of("256 connections", 900, 1_000, servers(sizes, sizes.pick(256, 8)), targets),
            Case.of(
                "10000 connections", 900, 1_000, servers(sizes, sizes.pick(10_000, 16)), targets)));
  }

  private static List<Contender> servers(Sizes sizes, int connections) {
    return Contender.each(
        List.of(ServerKind.values()),
        kind -> new SocketWorkload(kind, sizes.serverThreads(), connections, 0));
  }
}
