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
  private SocketRow() {}

  public static Row of(Sizes sizes) {
    Target[] targets = {
      Target.rate(Metric.REQUESTS, 1, "netty-nio"),
      Target.rate(Metric.REQUESTS, 0.95, "netty-epoll"),
      Target.rate(Metric.REQUESTS, 1.15, "virtual-threads"),
      Target.rate(Metric.REQUESTS, 0.6, "virtual-threads").about("duppy-portable")
    };
    return new Row(
        "sockets",
        List.of("wrk"),
        List.of(
            Case.of("1 connection", 700, 500, servers(sizes, 1)),
            Case.of("256 connections", 900, 1_000, servers(sizes, sizes.pick(256, 8)), targets),
            Case.of(
                "10000 connections", 900, 1_000, servers(sizes, sizes.pick(10_000, 64)), targets)));
  }

  private static List<Contender> servers(Sizes sizes, int connections) {
    return Contender.each(
        List.of(ServerKind.values()),
        kind -> new SocketWorkload(kind, sizes.serverThreads(), connections, 0));
  }
}
