package duppy.benchmarks.report;

import duppy.benchmarks.harness.Metric;
import duppy.benchmarks.harness.Sample;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** One figure of one contender, over all rounds. */
public record Series(
    String contender,
    Metric metric,
    String unit,
    double median,
    double min,
    double max,
    List<Double> rounds) {
  public static List<Series> allOf(String contender, List<Sample> samples) {
    return samples.getFirst().figures().keySet().stream()
        .sorted()
        .map(metric ->
            of(
                contender,
                metric,
                samples.stream()
                    .map(each -> Objects.requireNonNull(each.figures().get(metric)))
                    .toList()))
        .toList();
  }

  static Series of(String contender, Metric metric, List<Double> rounds) {
    List<Double> sorted = rounds.stream().sorted().toList();
    double median = (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
    return new Series(
        contender, metric, metric.unit, median, sorted.getFirst(), sorted.getLast(), rounds);
  }

  static Optional<Series> find(List<Series> all, String contender, Metric metric) {
    return all.stream()
        .filter(each -> each.contender.equals(contender) && each.metric == metric)
        .findFirst();
  }
}
