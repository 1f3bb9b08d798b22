package duppy.benchmarks.web;

import duppy.benchmarks.harness.Sample;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import org.HdrHistogram.ConcurrentHistogram;
import org.HdrHistogram.Histogram;

/**
 * Requests that were sent on a schedule, whatever became of those before them.
 *
 * @param timed the latency of those that were timed and served, from when each was due
 * @param nanos the time from the first to the last
 */
record FixedRate(int sent, int refused, Histogram timed, long nanos) {
  /** Sends while {@code goOn} accepts the next request's number, and waits for the replies. */
  static FixedRate send(
      ExecutorService threads,
      double perSecond,
      IntFunction<URI> uri,
      IntPredicate goOn,
      IntPredicate isTimed)
      throws InterruptedException, ExecutionException {
    Histogram timed = new ConcurrentHistogram(TimeUnit.MINUTES.toNanos(1), 3);
    List<Future<Boolean>> replies = new ArrayList<>();
    long start = System.nanoTime();
    for (int i = 0; goOn.test(i); i++) {
      URI next = uri.apply(i);
      boolean timeIt = isTimed.test(i);
      long dueNanos = start + (long) (i * 1e9 / perSecond);
      while (System.nanoTime() < dueNanos) {
        LockSupport.parkNanos(dueNanos - System.nanoTime());
      }
      replies.add(
          threads.submit(() -> {
            boolean served = Get.isServed(next);
            if (served && timeIt) {
              timed.recordValue(System.nanoTime() - dueNanos);
            }
            return served;
          }));
    }
    long nanos = System.nanoTime() - start;
    int refused = 0;
    for (Future<Boolean> reply : replies) {
      refused += reply.get() ? 0 : 1;
    }
    return new FixedRate(replies.size(), refused, timed, nanos);
  }

  double sentPerSecond() {
    return sent * 1e9 / nanos;
  }

  Sample latency() {
    return Sample.ofUrgentRequests(timed);
  }
}
