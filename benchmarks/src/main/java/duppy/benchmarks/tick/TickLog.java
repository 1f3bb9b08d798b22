package duppy.benchmarks.tick;

import duppy.benchmarks.harness.Sample;
import duppy.benchmarks.harness.Verify;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.HdrHistogram.Histogram;

/**
 * The lateness of each tick, from the deadline that it should have met. No tick is skipped: one
 * that a stall holds back is recorded when it does run, so a stall counts once for every tick it
 * delays. Ticks must not overlap.
 */
public final class TickLog {
  public static final Duration SLOW = Duration.ofMillis(5);
  static final Duration FAST = Duration.ofMillis(1);

  private final Histogram lateness = new Histogram(TimeUnit.MINUTES.toNanos(10), 3);
  private final CountDownLatch complete = new CountDownLatch(1);
  private final AtomicLong seen = new AtomicLong();
  private final Duration period;
  private final long ignored;
  private final long wanted;
  private boolean early;

  /** Records the ticks of {@code length}, after a lead-in whose ticks do not count. */
  public TickLog(Duration period, Duration length) {
    this.period = period;
    wanted = length.dividedBy(period);
    ignored = wanted / 20;
  }

  public Duration leadIn() {
    return period.multipliedBy(ignored);
  }

  Duration period() {
    return period;
  }

  long ticks() {
    return ignored + wanted;
  }

  long seen() {
    return seen.get();
  }

  void add(long latenessNanos) {
    long number = seen.incrementAndGet();
    if (number > ignored && number <= ticks()) {
      early |= latenessNanos < 0;
      lateness.recordValue(Math.max(0, latenessNanos));
      if (number == ticks()) {
        complete.countDown();
      }
    }
  }

  /** Returns the body of a tick whose first deadline is one period after {@code originNanos}. */
  Runnable tickFrom(long originNanos) {
    return () -> add(System.nanoTime() - originNanos - (seen() + 1) * period.toNanos());
  }

  public Sample awaitAll() throws InterruptedException {
    Verify.await("run of ticks", complete);
    Verify.count("ticks", wanted, lateness.getTotalCount());
    Verify.that(!early, "A tick ran before its deadline.");
    return Sample.ofTicks(lateness);
  }
}
