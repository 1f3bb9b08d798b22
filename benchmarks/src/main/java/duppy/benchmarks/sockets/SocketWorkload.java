package duppy.benchmarks.sockets;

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
 * A round of requests from wrk.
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
    try (Saturation wrk = new Saturation(server, traffic, threads, connections, length)) {
      wrk.settle();
      Saturation.Served served = wrk.serve();
      wrk.finish();
      return Sample.of(Metric.REQUESTS, served.perSecond())
          .and(Metric.REQUEST_CPU, served.cpuMicrosEach())
          .and(Metric.REQUEST_BYTES, served.bytesEach());
    }
  }
}
