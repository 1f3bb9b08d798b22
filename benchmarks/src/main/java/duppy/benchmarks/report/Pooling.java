package duppy.benchmarks.report;

import duppy.benchmarks.harness.Metric;
import duppy.benchmarks.harness.Sample;
import java.util.List;
import java.util.Objects;
import java.util.stream.DoubleStream;
import org.HdrHistogram.Histogram;

/** Makes one figure of a contender's rounds. */
record Pooling(List<Sample> rounds) {
  double figure(Metric metric) {
    return switch (metric) {
      case P50, P99, WORST -> hasHistograms() ? ofTicks(metric) : median(metric);
      case URGENT_P50, URGENT_P99 ->
          hasHistograms() ? Sample.ofUrgentRequests(pooled()).get(metric) : median(metric);
      case P99_IN_REQUESTS -> figure(Metric.P99) / figure(Metric.REQUEST_CPU);
      case TICKS, URGENT_REFUSED -> each(metric).sum();
      case REQUEST_WORST -> each(metric).max().orElseThrow();
      default -> median(metric);
    };
  }

  /** A starved round has no ticks to pool, and the others must not hide it. */
  private double ofTicks(Metric metric) {
    if (each(metric).anyMatch(lateness -> lateness == Sample.STARVED)) {
      return Sample.STARVED;
    }
    return Sample.ofTicks(pooled()).get(metric);
  }

  private boolean hasHistograms() {
    return rounds.getFirst().nanos() != null;
  }

  private Histogram pooled() {
    Histogram all = new Histogram(3);
    rounds.forEach(round -> all.add(Objects.requireNonNull(round.nanos())));
    return all;
  }

  private double median(Metric metric) {
    double[] sorted = each(metric).sorted().toArray();
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }

  private DoubleStream each(Metric metric) {
    return rounds.stream().mapToDouble(round -> round.get(metric));
  }
}
