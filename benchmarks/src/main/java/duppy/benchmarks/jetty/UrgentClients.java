package duppy.benchmarks.jetty;

import static java.nio.charset.StandardCharsets.US_ASCII;

import duppy.benchmarks.harness.Metric;
import duppy.benchmarks.harness.Sample;
import duppy.benchmarks.harness.Verify;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.HdrHistogram.ConcurrentHistogram;
import org.HdrHistogram.Histogram;

/**
 * Sends 200 requests a second, over enough connections that a slow answer delays no other request.
 * Latency counts from when a request was due.
 */
final class UrgentClients implements AutoCloseable {
  private static final int CONNECTIONS = 100;
  private static final long INTERVAL_NANOS = 5_000_000;
  private static final byte[] REQUEST =
      ("GET " + JettyService.URGENT_PATH + " HTTP/1.1\r\nHost: localhost\r\n\r\n")
          .getBytes(US_ASCII);

  private final List<Socket> sockets = new ArrayList<>();
  private final Histogram latency = new ConcurrentHistogram(TimeUnit.MINUTES.toNanos(1), 3);

  UrgentClients(int port) throws IOException {
    for (int i = 0; i < CONNECTIONS; i++) {
      Socket socket = new Socket(InetAddress.getLoopbackAddress(), port);
      sockets.add(socket);
      socket.setSoTimeout(20_000);
    }
  }

  Sample send(Duration length) throws InterruptedException, ExecutionException {
    long count = Math.max(1, length.toNanos() / INTERVAL_NANOS);
    // Starting the clients is not timed.
    long firstNanos = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(50);
    List<Callable<Boolean>> clients =
        IntStream.range(0, CONNECTIONS)
            .<Callable<Boolean>>mapToObj(index -> () -> play(index, count, firstNanos))
            .toList();
    // Platform threads, so that no client queues behind the server's work.
    try (ExecutorService threads = Executors.newCachedThreadPool()) {
      for (Future<Boolean> client : threads.invokeAll(clients)) {
        client.get();
      }
    }
    Verify.count("urgent replies", count, latency.getTotalCount());
    return Sample.of(Metric.URGENT_P50, latency.getValueAtPercentile(50) / 1e6)
        .and(Metric.URGENT_P99, latency.getValueAtPercentile(99) / 1e6);
  }

  private boolean play(int index, long count, long firstNanos) throws IOException {
    Socket socket = sockets.get(index);
    BufferedReader replies =
        new BufferedReader(new InputStreamReader(socket.getInputStream(), US_ASCII));
    for (long request = index; request < count; request += CONNECTIONS) {
      long dueNanos = firstNanos + request * INTERVAL_NANOS;
      while (System.nanoTime() < dueNanos) {
        LockSupport.parkNanos(dueNanos - System.nanoTime());
      }
      socket.getOutputStream().write(REQUEST);
      String line = replies.readLine();
      Verify.that("HTTP/1.1 200 OK".equals(line), "An urgent request got " + line + ".");
      while (line != null && !line.isEmpty()) {
        line = replies.readLine();
      }
      latency.recordValue(System.nanoTime() - dueNanos);
    }
    return true;
  }

  @Override
  public void close() throws IOException {
    for (Socket socket : sockets) {
      socket.close();
    }
  }
}
