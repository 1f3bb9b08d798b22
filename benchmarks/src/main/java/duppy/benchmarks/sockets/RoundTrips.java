package duppy.benchmarks.sockets;

import duppy.benchmarks.harness.Metric;
import duppy.benchmarks.harness.Sample;
import duppy.benchmarks.harness.Verify;
import java.time.Duration;
import java.util.LongSummaryStatistics;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import org.HdrHistogram.AtomicHistogram;
import org.HdrHistogram.Histogram;

/**
 * The time from each request to the next on its connection. wrk sends one as soon as it has the
 * last reply, so that is a request's whole round trip. wrk's own latencies would include the waits
 * to be accepted, and leave out a request that never got its reply.
 */
final class RoundTrips {
  private static final Duration STARVATION = Duration.ofSeconds(2);

  private enum Phase {
    WAITING,
    TIMING,
    ENDING
  }

  private final Histogram nanos = new AtomicHistogram(TimeUnit.HOURS.toNanos(1), 2);
  private final Queue<Timer> timers = new ConcurrentLinkedQueue<>();
  private final LongAdder ended = new LongAdder();
  private volatile Phase phase = Phase.WAITING;

  Timer newTimer() {
    return new Timer();
  }

  /** Every active connection must have had its first request. */
  void start() {
    phase = Phase.TIMING;
  }

  /** From now on, each connection adds only the trip that it has under way. */
  void end() {
    phase = Phase.ENDING;
  }

  /** Waits for those last trips, and throws if any connection starved. */
  Sample addTo(Sample sample) {
    Verify.reaches("connections served again", timers.size(), ended::sum);
    Verify.that(
        nanos.getMaxValue() < STARVATION.toNanos(),
        "A connection starved for " + nanos.getMaxValue() / 1_000_000 + " ms.");
    LongSummaryStatistics trips =
        timers.stream().mapToLong(timer -> timer.trips).summaryStatistics();
    return sample
        .and(Metric.REQUEST_P99, nanos.getValueAtPercentile(99) / 1e6)
        .and(Metric.REQUEST_WORST, nanos.getMaxValue() / 1e6)
        .and(Metric.LEAST_SERVED, 100.0 * trips.getMin() / trips.getAverage());
  }

  /** The trips of one connection. Its count in {@code ended} publishes its fields. */
  final class Timer {
    private boolean begun;
    private boolean done;
    private long lastNanos;
    private long trips;

    void request(long nowNanos) {
      Phase current = phase;
      if (!begun) {
        begun = true;
        timers.add(this);
      } else if (current != Phase.WAITING && !done) {
        nanos.recordValue(nowNanos - lastNanos);
        trips++;
        if (current == Phase.ENDING) {
          done = true;
          ended.increment();
        }
      }
      lastNanos = nowNanos;
    }
  }
}
