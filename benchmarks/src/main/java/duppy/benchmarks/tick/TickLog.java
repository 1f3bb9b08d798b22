package duppy.benchmarks.tick;

import duppy.benchmarks.harness.Metric;
import duppy.benchmarks.harness.Sample;
import duppy.benchmarks.harness.Verify;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.HdrHistogram.Histogram;

/**
 * The lateness of each tick, from the deadline that it should have met. No tick is skipped: one
 * that a stall holds back is recorded when it does run, so a stall counts once for every tick it
 * delays. Ticks must not overlap.
 */
final class TickLog {
  static final Duration PERIOD = Duration.ofMillis(5);

  private final Histogram lateness = new Histogram(TimeUnit.MINUTES.toNanos(10), 3);
  private final CountDownLatch complete = new CountDownLatch(1);
  private final long ignored;
  private final long wanted;
  private long seen;
  private boolean early;

  TickLog(Duration leadIn, Duration length) {
    ignored = leadIn.dividedBy(PERIOD);
    wanted = length.dividedBy(PERIOD);
  }

  long ticks() {
    return ignored + wanted;
  }

  void add(long latenessNanos) {
    seen++;
    if (seen > ignored && seen <= ticks()) {
      early |= latenessNanos < 0;
      lateness.recordValue(Math.max(0, latenessNanos));
      if (seen == ticks()) {
        complete.countDown();
      }
    }
  }

  /** Returns the body of a tick whose first deadline is one period after {@code originNanos}. */
  Runnable tickFrom(long originNanos) {
    return () -> add(System.nanoTime() - originNanos - (seen + 1) * PERIOD.toNanos());
  }

  Sample awaitAll() throws InterruptedException {
    Verify.await("run of ticks", complete);
    Verify.count("ticks", wanted, lateness.getTotalCount());
    Verify.that(!early, "A tick ran before its deadline.");
    return Sample.of(Metric.P50, lateness.getValueAtPercentile(50) / 1e3)
        .and(Metric.P99, lateness.getValueAtPercentile(99) / 1e3)
        .and(Metric.WORST, lateness.getMaxValue() / 1e3);
  }
}
