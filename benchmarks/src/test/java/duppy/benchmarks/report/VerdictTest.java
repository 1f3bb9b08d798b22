package duppy.benchmarks.report;

import static org.assertj.core.api.Assertions.assertThat;

import duppy.benchmarks.harness.Metric;
import duppy.benchmarks.harness.Sample;
import duppy.benchmarks.harness.Target;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class VerdictTest {
  @ParameterizedTest
  @CsvSource({
    "TIME, RATE_AT_LEAST, 1.5, 10, fast, 2, true",
    "TIME, RATE_AT_LEAST, 1.5, 16, fast, 1.25, false",
    "REQUESTS, RATE_AT_LEAST, 0.95, 38, slow, 0.95, true",
    "REQUESTS, RATE_AT_LEAST, 0.95, 30, slow, 0.75, false",
    "P99, RATIO_AT_MOST, 1.25, 25, fast, 1.25, true",
    "P99, RATIO_AT_MOST, 1.25, 30, fast, 1.5, false",
    "P99, EXCESS_AT_MOST, 5, 26, fast, 6, false",
    "P99, RATIO_BELOW, 1, 20, fast, 1, false"
  })
  void aTargetIsHeldAgainstTheBestPeer(
      Metric metric,
      Target.Rule rule,
      double bound,
      double own,
      String best,
      double ratio,
      boolean met) {
    Target target = new Target(metric, "duppy", List.of("slow", "fast"), rule, bound);
    List<Series> all =
        List.of(one("duppy", metric, own), one("slow", metric, 40), one("fast", metric, 20));

    assertThat(Verdict.on(target, all).orElseThrow())
        .extracting(Verdict::peer, Verdict::value, Verdict::met)
        .containsExactly(best, ratio, met);
  }

  @ParameterizedTest
  @CsvSource({"URGENT_P99, 4", "BULK_STEPS, 91"})
  void aPeerThatGivesUpBulkWorkForItsTailIsNotTheBest(Metric metric, double figure) {
    Target target =
        Target.ratio(metric, 2, "narrow", "right", "wide").against(Target.Best.TAIL_AT_FULL_RATE);
    List<Series> all =
        List.of(
            one("duppy", metric, 1),
            one("narrow", Metric.URGENT_P99, 1),
            one("narrow", Metric.BULK_STEPS, 89),
            one("right", Metric.URGENT_P99, 4),
            one("right", Metric.BULK_STEPS, 91),
            one("wide", Metric.URGENT_P99, 20),
            one("wide", Metric.BULK_STEPS, 100));

    assertThat(Verdict.on(target, all).orElseThrow())
        .extracting(Verdict::peer, Verdict::peers)
        .containsExactly("right", figure);
  }

  @Test
  void aPeerThatWasLeftOutMeansNoVerdict() {
    List<Series> all = List.of(one("duppy", Metric.TIME, 1), one("slow", Metric.TIME, 40));

    assertThat(Verdict.on(Target.rate(Metric.TIME, 1, "slow", "fast"), all)).isEmpty();
  }

  @Test
  void aStarvedTickMeetsNoTargetEvenBesideAStarvedPeer() {
    List<Series> all =
        List.of(one("duppy", Metric.P99, Sample.STARVED), one("slow", Metric.P99, Sample.STARVED));

    assertThat(Verdict.on(Target.ratio(Metric.P99, 1, "slow"), all).orElseThrow().met()).isFalse();
  }

  private static Series one(String contender, Metric metric, double value) {
    return Series.of(contender, metric, List.of(Sample.of(metric, value)));
  }
}
