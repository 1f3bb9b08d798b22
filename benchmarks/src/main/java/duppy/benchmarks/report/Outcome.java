package duppy.benchmarks.report;

import com.fasterxml.jackson.annotation.JsonInclude;
import duppy.benchmarks.harness.Case;
import duppy.benchmarks.harness.Metric;
import duppy.benchmarks.harness.Sample;
import java.util.List;
import java.util.stream.Stream;

/**
 * All that was measured for one case.
 *
 * @param rerun the contenders whose figures are from a later invocation than the others'
 */
public record Outcome(
    String benchmark,
    String work,
    String machine,
    List<Series> series,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> rerun) {
  static final int TICKS_TO_PUBLISH = 5_000;

  public Outcome {
    rerun = rerun == null ? List.of() : rerun;
  }

  public Outcome(String benchmark, String work, String machine, List<Series> series) {
    this(benchmark, work, machine, series, List.of());
  }

  /** Adds the figures of another contender. */
  public Outcome with(List<Series> more) {
    return new Outcome(
        benchmark, work, machine, Stream.concat(series.stream(), more.stream()).toList(), rerun);
  }

  /** Replaces the figures of the contenders that {@code later} has, and notes which they are. */
  Outcome withRerun(Outcome later) {
    List<String> again = later.contenders();
    return new Outcome(
        benchmark,
        work,
        machine,
        contenders().stream()
            .flatMap(name -> (again.contains(name) ? later : this).seriesOf(name))
            .toList(),
        Stream.concat(rerun.stream(), again.stream()).distinct().toList());
  }

  Stream<Series> seriesOf(String contender) {
    return series.stream().filter(each -> each.contender().equals(contender));
  }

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
