package duppy.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import duppy.benchmarks.harness.Case;
import duppy.benchmarks.harness.Contender;
import duppy.benchmarks.harness.Jvm;
import duppy.benchmarks.harness.Metric;
import duppy.benchmarks.harness.Row;
import duppy.benchmarks.harness.Sizes;
import duppy.benchmarks.report.Outcome;
import duppy.benchmarks.report.Series;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Each benchmark runs at a tiny size and passes its own checks. No figure is judged. */
class SmokeTest {
  private static final Sizes TINY = new Sizes(true, 1);

  static Stream<String> names() {
    return Catalog.rows(TINY).stream().map(Row::name);
  }

  @ParameterizedTest
  @MethodSource("names")
  void everyContenderDoesItsWorkAndEveryTargetGetsAVerdict(String name) throws IOException {
    Row row =
        new Selection(List.of(name), List.of(), List.of()).from(Catalog.rows(TINY)).getFirst();
    assumeTrue(
        row.missingTools().isEmpty() || "true".equals(System.getenv("CI")), "Needs " + row.tools());

    for (Case work : row.cases()) {
      Outcome outcome = new Rounds(TINY, 1, 1, null).run(row, work);

      assertThat(outcome.series().stream().map(Series::contender).distinct())
          .containsExactlyElementsOf(work.contenders().stream().map(Contender::name).toList());
      assertThat(outcome.series()).allMatch(series -> Double.isFinite(series.median()));
      assertThat(outcome.verdicts()).hasSameSizeAs(work.targets());
    }
  }

  @Test
  void aForkAnswersRoundAfterRound() throws IOException {
    Row row =
        new Selection(List.of("tick"), List.of(), List.of("duppy"))
            .from(Catalog.rows(TINY))
            .getFirst();
    Jvm small = new Jvm(List.of(), List.of("-Xms64m", "-Xmx64m"));

    Outcome outcome = new Rounds(TINY, 3, 1, small).run(row, row.cases().getFirst());

    assertThat(outcome.series())
        .extracting(Series::metric)
        .containsExactly(Metric.P50, Metric.P99, Metric.WORST, Metric.BULK);
    assertThat(outcome.series()).allMatch(series -> series.rounds().size() == 3);
  }
}
