package duppy.web.demo;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class RecordingTest {
  private final Recording recording = new Recording(at(1_000), at(2_000));

  private static long at(long millis) {
    return MILLISECONDS.toNanos(millis);
  }

  @Test
  void aPriceWithNoAnswerCountsWithItsAgeInTheStepWhereItWasDue() {
    recording.end(recording.price(at(100)), at(103), true);
    recording.end(recording.price(at(1_100)), at(1_105), true);
    Recording.Request stalled = recording.price(at(1_200));

    assertThat(recording.figures(at(2_000)).points())
        .extracting(Recording.Point::slowestPriceMillis)
        .containsExactly(3.0, null, 800.0, null);

    recording.end(stalled, at(4_200), false);
    Recording.Figures figures = recording.figures(at(9_000));
    assertThat(figures.quietMedianMillis()).isEqualTo(3.0);
    assertThat(figures.medianMillis()).isEqualTo(5.0);
    assertThat(figures.p99Millis()).isEqualTo(3_000.0);
    assertThat(figures.pricesFailed()).isEqualTo(1);
  }

  @Test
  void theRateCountsServedReportsUpToTheLastAnswer() {
    assertThat(recording.figures(at(500)).reportsPerSecond()).isNull();

    recording.end(recording.report(at(1_000)), at(1_400), true);
    recording.end(recording.report(at(1_000)), at(1_400), false);
    recording.end(recording.report(at(1_400)), at(5_000), true);

    Recording.Figures figures = recording.figures(at(9_000));
    assertThat(figures.reportsPerSecond()).isEqualTo(0.5);
    assertThat(figures.reportsFailed()).isEqualTo(1);
    assertThat(figures.points())
        .extracting(Recording.Point::reportsPerSecond)
        .startsWith(0.0, 0.0, 1.0, 1.0, 0.0);
  }
}
