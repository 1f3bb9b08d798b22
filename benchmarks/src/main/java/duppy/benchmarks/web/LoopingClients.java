package duppy.benchmarks.web;

import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;

/** Clients that each ask again as soon as they have a reply, until the window ends. */
record LoopingClients(URI uri, int count) {
  /** Without a pause, refusals alone would fill the cores. */
  private static final Duration AFTER_REFUSAL = Duration.ofMillis(200);

  /**
   * Returns the rate from the first request to the last reply. No work is in flight at either end,
   * so none is left out.
   */
  double servedPerSecond(ExecutorService threads, Window window)
      throws InterruptedException, ExecutionException {
    Callable<Integer> client = () -> askAgainAndAgain(window);
    long served = 0;
    for (Future<Integer> each : threads.invokeAll(Collections.nCopies(count, client))) {
      served += each.get();
    }
    return served * 1e9 / (System.nanoTime() - window.startNanos());
  }

  private int askAgainAndAgain(Window window) throws IOException, InterruptedException {
    int served = 0;
    do {
      if (Get.isServed(uri, Get.LONG_PATIENCE)) {
        served++;
      } else if (window.endsAfter(System.nanoTime() + AFTER_REFUSAL.toNanos())) {
        Thread.sleep(AFTER_REFUSAL);
      } else {
        break;
      }
    } while (window.endsAfter(System.nanoTime()));
    return served;
  }
}
