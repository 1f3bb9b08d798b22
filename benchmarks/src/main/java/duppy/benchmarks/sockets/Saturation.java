package duppy.benchmarks.sockets;

import duppy.benchmarks.harness.JitCompiler;
import duppy.benchmarks.harness.Usage;
import duppy.benchmarks.harness.Verify;
import java.io.IOException;
import java.time.Duration;

/** wrk, keeping each of its connections to a server busy for one round. */
final class Saturation implements AutoCloseable {
  /** The requests of the timed part, and what the server's process used meanwhile. */
  record Served(long requests, Usage usage) {
    double perSecond() {
      return requests * 1e9 / usage.nanos();
    }

    double cpuMicrosEach() {
      return usage.cpuNanos() / 1e3 / requests;
    }

    double bytesEach() {
      return (double) usage.allocatedBytes() / requests;
    }
  }

  private final Traffic traffic;
  private final Duration length;
  private final int open;
  private final Wrk wrk;

  Saturation(Server server, Traffic traffic, int threads, int connections, Duration length)
      throws IOException {
    // wrk gives each of its threads the same number of connections, and drops the remainder.
    int wrkThreads = Math.min(threads, connections);
    this.traffic = traffic;
    this.length = length;
    this.open = connections / wrkThreads * wrkThreads;
    this.wrk = new Wrk(server.port(), wrkThreads, open, length.multipliedBy(2).plusSeconds(30));
  }

  /** Waits until the connections are in use, so that what each costs at first is not timed. */
  void settle() throws InterruptedException {
    Verify.reaches("active connections", open, traffic.active::sum);
    awaitRequests(3L * open);
    // Starting and stopping a server undoes compiled code.
    JitCompiler.repeatUntilQuiet(0.1, () -> Thread.sleep(length.dividedBy(20)));
  }

  Served serve() throws InterruptedException {
    Usage start = Usage.soFar();
    long before = traffic.requests.sum();
    Thread.sleep(length);
    if (traffic.requests.sum() == before) {
      awaitRequests(1);
    }
    return new Served(traffic.requests.sum() - before, Usage.since(start));
  }

  /** Stops wrk, whose count must agree with the server's. */
  void finish() throws IOException, InterruptedException {
    long replies = wrk.finish();
    long unread = traffic.requests.sum() - replies;
    Verify.that(
        unread >= 0 && unread <= open,
        "wrk read " + replies + " replies, and the server's count is off by " + unread + ".");
    Verify.count("active connections", open, traffic.active.sum());
  }

  private void awaitRequests(long more) {
    long before = traffic.requests.sum();
    Verify.reaches("requests", more, () -> Math.min(more, traffic.requests.sum() - before));
  }

  @Override
  public void close() {
    wrk.close();
  }
}
