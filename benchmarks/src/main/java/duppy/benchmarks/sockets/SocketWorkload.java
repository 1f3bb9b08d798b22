package duppy.benchmarks.sockets;

import duppy.benchmarks.harness.CpuClock;
import duppy.benchmarks.harness.Metric;
import duppy.benchmarks.harness.Sample;
import duppy.benchmarks.harness.Verify;
import duppy.benchmarks.harness.Workload;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * A round of requests from wrk. The clock starts once every connection has sent one, so connecting
 * is not timed, and the server's count must agree with wrk's.
 *
 * @param silent how many more connections stay open and send nothing
 */
public record SocketWorkload(ServerKind kind, int threads, int connections, int silent)
    implements Workload {
  @Override
  public Sample measure(Duration length) throws IOException, InterruptedException {
    Traffic traffic = new Traffic();
    try (Server server = kind.start(threads, traffic)) {
      List<SocketChannel> bystanders = new ArrayList<>();
      Sample sample;
      try {
        InetSocketAddress address =
            new InetSocketAddress(Server.anyLoopbackPort().getAddress(), server.port());
        for (int i = 0; i < silent; i++) {
          bystanders.add(SocketChannel.open(address));
        }
        Verify.reaches("silent connections", silent, traffic.opened::sum);
        sample = load(server, traffic, length);
      } finally {
        for (SocketChannel bystander : bystanders) {
          bystander.close();
        }
      }
      Verify.reaches("closed connections", traffic.opened.sum(), traffic.closed::sum);
      return sample;
    }
  }

  private Sample load(Server server, Traffic traffic, Duration length)
      throws IOException, InterruptedException {
    CpuClock cpu = new CpuClock(ProcessHandle.current());
    // wrk gives each of its threads the same number of connections, and drops the remainder.
    int wrkThreads = Math.min(threads, connections);
    int open = connections / wrkThreads * wrkThreads;
    try (Wrk wrk = new Wrk(server.port(), wrkThreads, open, length.plusSeconds(30))) {
      Verify.reaches("active connections", open, traffic.active::sum);
      Thread.sleep(length.dividedBy(10));
      long start = System.nanoTime();
      long cpuBefore = cpu.nanos();
      long before = traffic.requests.sum();
      Thread.sleep(length);
      Verify.reaches("timed request", 1, () -> Math.min(1, traffic.requests.sum() - before));
      long served = traffic.requests.sum() - before;
      long cpuNanos = cpu.nanos() - cpuBefore;
      long nanos = System.nanoTime() - start;

      long replies = wrk.finish();
      long unread = traffic.requests.sum() - replies;
      Verify.that(
          unread >= 0 && unread <= open,
          "wrk read " + replies + " replies, and the server's count is off by " + unread + ".");
      Verify.count("active connections", open, traffic.active.sum());
      return Sample.of(Metric.REQUESTS, served * 1e9 / nanos)
          .and(Metric.REQUEST_CPU, cpuNanos / 1e3 / served);
    }
  }
}
