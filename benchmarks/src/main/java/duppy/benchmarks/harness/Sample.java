package duppy.benchmarks.harness;

import java.util.EnumMap;
import java.util.Map;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/**
 * The figures of one round.
 *
 * @param nanos the lateness of each tick, or the latency of each urgent request, to be pooled with
 *     those of other rounds
 */
public record Sample(Map<Metric, Double> figures, @Nullable Histogram nanos) {
  /** The lateness of a tick that did not run while the load lasted. */
  public static final double STARVED = Double.POSITIVE_INFINITY;

  public static Sample of(Metric metric, double value) {
    return new Sample(Map.of(metric, value), null);
  }

  /** An empty histogram is that of a starved tick. */
  public static Sample ofTicks(Histogram lateness) {
    return new Sample(
        Map.of(
            Metric.P50, micros(lateness, 50),
            Metric.P99, micros(lateness, 99),
            Metric.WORST, micros(lateness, 100),
            Metric.TICKS, (double) lateness.getTotalCount()),
        lateness);
  }

  public static Sample ofUrgentRequests(Histogram latency) {
    return new Sample(
        Map.of(
            Metric.URGENT_P50, micros(latency, 50) / 1e3,
            Metric.URGENT_P99, micros(latency, 99) / 1e3),
        latency);
  }

  private static double micros(Histogram lateness, double percentile) {
    return lateness.getTotalCount() == 0
        ? STARVED
        : lateness.getValueAtPercentile(percentile) / 1e3;
  }

  public Sample and(Metric metric, double value) {
    Map<Metric, Double> more = new EnumMap<>(figures);
    more.put(metric, value);
    return new Sample(more, nanos);
  }

  public double get(Metric metric) {
    Double figure = figures.get(metric);
    if (figure == null) {
      throw new IllegalStateException("The round did not measure " + metric + ".");
    }
    return figure;
  }
}
