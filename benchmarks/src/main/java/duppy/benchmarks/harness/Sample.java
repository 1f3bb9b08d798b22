package duppy.benchmarks.harness;

import java.util.EnumMap;
import java.util.Map;

/** The figures of one round. */
public record Sample(Map<Metric, Double> figures) {
  public static Sample of(Metric metric, double value) {
    return new Sample(Map.of(metric, value));
  }

  public Sample and(Metric metric, double value) {
    Map<Metric, Double> more = new EnumMap<>(figures);
    more.put(metric, value);
    return new Sample(more);
  }
}
