package duppy.benchmarks.overload;

import duppy.benchmarks.harness.Metric;
import duppy.benchmarks.harness.Sample;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.HdrHistogram.Histogram;

/** Times an urgent step again and again, with a pause between. */
final class Probes {
  private static final long PAUSE_NANOS = 1_000_000;

  private Probes() {}

  /** {@code probe} returns how long it waited. */
  static Sample over(Duration length, Callable<Long> probe) throws Exception {
    Histogram waits = new Histogram(TimeUnit.MINUTES.toNanos(1), 3);
    long began = System.nanoTime();
    do {
      LockSupport.parkNanos(PAUSE_NANOS);
      waits.recordValue(probe.call());
    } while (System.nanoTime() - began < length.toNanos());
    return Sample.of(Metric.P50, waits.getValueAtPercentile(50) / 1e3)
        .and(Metric.P99, waits.getValueAtPercentile(99) / 1e3);
  }
}
