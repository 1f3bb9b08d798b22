package duppy.benchmarks.report;

import duppy.benchmarks.harness.Metric;
import duppy.benchmarks.harness.Sample;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/**
 * One figure of one contender, over all rounds.
 *
 * @param value what {@link Pooling} makes of the rounds
 */
public record Series(
    String contender,
    Metric metric,
    String unit,
    double value,
    double min,
    double max,
    List<Double> rounds) {
  public static List<Series> allOf(String contender, List<Sample> samples) {
    return samples.getFirst().figures().keySet().stream()
        .sorted()
        .map(metric -> of(contender, metric, samples))
        .toList();
  }

  static Series of(String contender, Metric metric, List<Sample> samples) {
    List<Double> rounds = samples.stream().map(each -> each.get(metric)).toList();
    return new Series(
        contender,
        metric,
        metric.unit,
        new Pooling(samples).figure(metric),
        Collections.min(rounds),
        Collections.max(rounds),
        rounds);
  }

  static Optional<Series> find(List<Series> all, String contender, Metric metric) {
    return all.stream()
        .filter(each -> each.contender.equals(contender) && each.metric == metric)
        .findFirst();
  }
}
