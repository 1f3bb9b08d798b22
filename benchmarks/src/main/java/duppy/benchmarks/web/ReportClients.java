package duppy.benchmarks.web;

import duppy.benchmarks.harness.Verify;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;

/** Clients that each ask for another report as soon as they have one. None may be refused. */
final class ReportClients implements AutoCloseable {
  private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();
  private final List<Future<Integer>> clients = new ArrayList<>();
  private final long startNanos = System.nanoTime();
  private final AtomicLong nanosToLastReply = new AtomicLong();

  /** Each sends its last request within {@code length}. */
  ReportClients(URI report, int count, Duration length) {
    for (int i = 0; i < count; i++) {
      clients.add(threads.submit(() -> askAgainAndAgain(report, length.toNanos())));
    }
    threads.shutdown();
  }

  private int askAgainAndAgain(URI report, long lengthNanos) throws IOException {
    int served = 0;
    do {
      Verify.that(Get.isServed(report), "A report was refused.");
      served++;
    } while (System.nanoTime() - startNanos < lengthNanos);
    nanosToLastReply.accumulateAndGet(System.nanoTime() - startNanos, Math::max);
    return served;
  }

  boolean areBusy() {
    return !threads.isTerminated();
  }

  /** Waits for the last reply, so that no work in flight is left out. */
  double reportsPerSecond() throws InterruptedException, ExecutionException {
    long served = 0;
    for (Future<Integer> client : clients) {
      served += client.get();
    }
    return served * 1e9 / nanosToLastReply.get();
  }

  @Override
  public void close() {
    threads.close();
  }
}
