package duppy.benchmarks.report;

import duppy.benchmarks.harness.Case;
import java.util.List;

/** All that was measured for one case, in one invocation. */
public record Outcome(
    String benchmark, String work, String machine, List<Series> series, List<Verdict> verdicts) {
  public static final int ROUNDS_TO_PUBLISH = 5;

  public static Outcome of(String benchmark, Case work, List<Series> series, String machine) {
    List<Verdict> verdicts =
        work.targets().stream().flatMap(target -> Verdict.on(target, series).stream()).toList();
    return new Outcome(benchmark, work.name(), machine, series, verdicts);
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
