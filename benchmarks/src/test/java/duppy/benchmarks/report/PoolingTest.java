package duppy.benchmarks.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import duppy.benchmarks.harness.Metric;
import duppy.benchmarks.harness.Sample;
import java.util.List;
import java.util.stream.DoubleStream;
import org.HdrHistogram.Histogram;
import org.junit.jupiter.api.Test;

class PoolingTest {
  @Test
  void theMedianIgnoresAWildRoundAndTheSpreadShowsIt() {
    Series series = times(3, 900, 1, 2, 4);

    assertThat(List.of(series.min(), series.value(), series.max()))
        .containsExactly(1.0, 3.0, 900.0);
    assertThat(times(1, 2).value()).isEqualTo(1.5);
  }

  @Test
  void theLateTicksOfOneRoundShowInThePercentileOfAll() {
    Pooling pooled = new Pooling(List.of(round(100, 0), round(100, 0), round(90, 10)));

    assertThat(pooled.figure(Metric.P50)).isCloseTo(10, withinPercentage(1));
    assertThat(pooled.figure(Metric.P99)).isCloseTo(4_000, withinPercentage(1));
    assertThat(pooled.figure(Metric.P99_IN_REQUESTS)).isCloseTo(500, withinPercentage(1));
    assertThat(pooled.figure(Metric.TICKS)).isEqualTo(300);
  }

  @Test
  void goodRoundsDoNotHideAStarvedOne() {
    Pooling pooled = new Pooling(List.of(round(100, 0), round(0, 0), round(100, 0)));

    assertThat(pooled.figure(Metric.P50)).isEqualTo(Sample.STARVED);
  }

  @Test
  void urgentRequestsArePooledAndNoRefusalIsAveragedAway() {
    Pooling pooled =
        new Pooling(
            List.of(
                requests(round(100, 0), 0),
                requests(round(100, 0), 0),
                requests(round(90, 10), 2)));

    assertThat(pooled.figure(Metric.URGENT_P99)).isCloseTo(4, withinPercentage(1));
    assertThat(pooled.figure(Metric.URGENT_REFUSED)).isEqualTo(2);
  }

  private static Sample requests(Sample timed, int refused) {
    return Sample.ofUrgentRequests(timed.nanos()).and(Metric.URGENT_REFUSED, refused);
  }

  private static Series times(double... rounds) {
    return Series.of(
        "duppy",
        Metric.TIME,
        DoubleStream.of(rounds).mapToObj(time -> Sample.of(Metric.TIME, time)).toList());
  }

  private static Sample round(int punctual, int late) {
    Histogram lateness = new Histogram(3);
    lateness.recordValueWithCount(10_000, punctual);
    lateness.recordValueWithCount(4_000_000, late);
    return Sample.ofTicks(lateness).and(Metric.REQUEST_CPU, 8);
  }
}
