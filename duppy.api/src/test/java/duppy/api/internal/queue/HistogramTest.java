package duppy.api.internal.queue;

import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.Snapshot;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HistogramTest {
  @ParameterizedTest
  @ValueSource(longs = {0, 7, 8, 17, 1_000, 123_456_789, Long.MAX_VALUE / 4})
  void aPercentileIsAtMostAnEighthTooHigh(long nanos) {
    Histogram histogram = new Histogram();
    histogram.record(nanos, 999);
    histogram.record(Long.MAX_VALUE / 2, 1);
    Snapshot.Lateness summary = Histogram.summarize(List.of(histogram));
    assertThat(summary.p99().toNanos()).isBetween(nanos, nanos + nanos / 8);
    assertThat(summary.max().toNanos()).isEqualTo(Long.MAX_VALUE / 2);
  }

  @Test
  void aSampleCountsForAsManyWaitsAsItStandsFor() {
    Histogram earlier = new Histogram();
    Histogram later = new Histogram();
    earlier.record(1, 1);
    earlier.record(1, 1);
    later.record(5, 4);
    Snapshot.Lateness summary = Histogram.summarize(List.of(earlier, later));
    assertThat(summary.samples()).isEqualTo(3);
    assertThat(summary.p50().toNanos()).isEqualTo(5);
  }
}
