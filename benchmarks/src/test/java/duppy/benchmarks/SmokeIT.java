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
class SmokeIT {
  private static final Sizes TINY = new Sizes(true, 1);

  /** These are infinite for a tick that starves. */
  private static final List<Metric> LATENESS = List.of(Metric.P50, Metric.P99, Metric.WORST);

  /** Their cases differ only in the number of connections, and wrk takes 0.1 s to stop. */
  private static final List<String> ONE_CASE_WILL_DO = List.of("tick-sockets", "sockets");

  /** Servers take seconds to start, so {@link ShopSmokeIT} has them. */
  static Stream<String> names() {
    return Catalog.rows(TINY).stream().filter(row -> !row.hasServers()).map(Row::name);
  }

  @ParameterizedTest
  @MethodSource("names")
  void everyContenderDoesItsWorkAndEveryTargetGetsAVerdict(String name) throws IOException {
    Row row =
        new Selection(List.of(name), List.of(), List.of()).from(Catalog.rows(TINY)).getFirst();
    assumeTrue(
        row.missingTools().isEmpty() || "true".equals(System.getenv("CI")), "Needs " + row.tools());

    List<Case> cases =
        ONE_CASE_WILL_DO.contains(name) ? List.of(row.cases().getLast()) : row.cases();
    for (Case work : cases) {
      Outcome outcome = new Rounds(TINY, 1, 1, null).run(row, work);

      assertThat(outcome.series().stream().map(Series::contender).distinct())
          .containsExactlyElementsOf(work.contenders().stream().map(Contender::name).toList());
      assertThat(outcome.series())
          .allMatch(
              series -> Double.isFinite(series.value()) || LATENESS.contains(series.metric()));
      assertThat(outcome.verdictsOn(work)).hasSameSizeAs(work.targets());
    }
  }

  @Test
  void aForkAnswersRoundAfterRound() throws IOException {
    Row row =
        new Selection(List.of("tick"), List.of(), List.of("duppy"))
            .from(Catalog.rows(TINY))
            .getFirst();
    Jvm small = new Jvm(List.of(), List.of("-Xms64m", "-Xmx64m"));

    Outcome outcome = new Rounds(TINY, 2, 1, small).run(row, row.cases().getFirst());

    assertThat(outcome.series())
        .extracting(Series::metric)
        .containsExactly(
            Metric.P50, Metric.P99, Metric.WORST, Metric.TICKS, Metric.BULK_WORK, Metric.CPU);
    assertThat(outcome.series()).allMatch(series -> series.rounds().size() == 2);
  }
}
