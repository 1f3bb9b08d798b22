package duppy.benchmarks.gate;

import duppy.benchmarks.harness.Metric;
import duppy.benchmarks.harness.Sample;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** One multiple of the capacity after another. */
final class SteadyLoads implements Scenario {
  /** The unmeasured start lasts until a wait in order of arrival would have reached its bound. */
  record Step(int timesCapacity, int unmeasuredMillis, Metric goodput) {}

  static final List<Step> STEPS =
      List.of(
          new Step(1, 200, Metric.GOODPUT_AT_1),
          new Step(2, 1_000, Metric.GOODPUT_AT_2),
          new Step(10, 800, Metric.GOODPUT_AT_10));

  private static final int MEASURED_MILLIS = 600;

  /** The usual length of a round. Another length scales each part. */
  static final int MILLIS =
      STEPS.stream().mapToInt(step -> step.unmeasuredMillis + MEASURED_MILLIS).sum();

  @Override
  public Sample play(Bottleneck bottleneck, Limiter limiter, long lengthNanos) {
    Map<Metric, Double> figures = new EnumMap<>(Metric.class);
    for (Step step : STEPS) {
      long fromNanos = lengthNanos * step.unmeasuredMillis / MILLIS;
      long toNanos = fromNanos + lengthNanos * MEASURED_MILLIS / MILLIS;
      Goodput goodput = new Goodput(new Window(fromNanos, toNanos));
      List<Clients> clients = List.of(Clients.atTimesCapacity(step.timesCapacity, bottleneck));
      Round round = new Round(bottleneck, limiter, clients, Window.NONE, goodput);
      round.offerUntil(toNanos);
      round.finish();
      figures.put(step.goodput, goodput.timesCapacityOf(bottleneck));
    }
    return new Sample(figures, null);
  }
}
