package duppy.benchmarks.web;

import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntFunction;
import java.util.function.LongPredicate;

/** Requests that are sent at even intervals, whatever became of those before them. */
record Schedule(double perSecond, IntFunction<URI> uri, Duration patience) {
  record Reply(long dueNanos, long endNanos, boolean served) {
    long latencyNanos() {
      return endNanos - dueNanos;
    }
  }

  /** Sends while {@code goOn} accepts the time at which the next is due, and waits for them all. */
  List<Reply> send(ExecutorService threads, long startNanos, LongPredicate goOn)
      throws InterruptedException, ExecutionException {
    List<Future<Reply>> sent = new ArrayList<>();
    while (true) {
      long dueNanos = startNanos + (long) (sent.size() * 1e9 / perSecond);
      if (!goOn.test(dueNanos)) {
        break;
      }
      URI next = uri.apply(sent.size());
      while (System.nanoTime() - dueNanos < 0) {
        LockSupport.parkNanos(dueNanos - System.nanoTime());
      }
      sent.add(
          threads.submit(() -> {
            boolean served = Get.isServed(next, patience);
            return new Reply(dueNanos, System.nanoTime(), served);
          }));
    }
    List<Reply> replies = new ArrayList<>();
    for (Future<Reply> reply : sent) {
      replies.add(reply.get());
    }
    return replies;
  }
}
