package duppy.benchmarks.report;

import duppy.benchmarks.harness.Case;
import duppy.benchmarks.harness.Metric;
import duppy.benchmarks.harness.Sample;
import java.util.List;

/** All that was measured for one case. */
public record Outcome(String benchmark, String work, String machine, List<Series> series) {
  static final int TICKS_TO_PUBLISH = 5_000;

  double figure(String contender, Metric metric) {
    return Series.find(series, contender, metric).orElseThrow().value();
  }

  boolean has(Metric metric) {
    return series.stream().anyMatch(each -> each.metric() == metric);
  }

  public List<Verdict> verdictsOn(Case definition) {
    return definition.targets().stream()
        .flatMap(each -> Verdict.on(each, series).stream())
        .toList();
  }

  boolean isStarved(String contender) {
    return Series.find(series, contender, Metric.P99)
        .filter(lateness -> lateness.value() == Sample.STARVED)
        .isPresent();
  }

  boolean hasTooFewTicks() {
    return series.stream()
        .filter(each -> each.metric() == Metric.TICKS && !isStarved(each.contender()))
        .anyMatch(ticks -> ticks.value() < TICKS_TO_PUBLISH);
  }

  List<String> contenders() {
    return series.stream().map(Series::contender).distinct().toList();
  }

  int rounds() {
    return series.getFirst().rounds().size();
  }

  boolean isOf(String row, String caseName) {
    return benchmark.equals(row) && work.equals(caseName);
  }
}
