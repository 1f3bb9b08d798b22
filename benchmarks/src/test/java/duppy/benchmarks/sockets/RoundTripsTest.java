package duppy.benchmarks.sockets;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import duppy.benchmarks.harness.Metric;
import duppy.benchmarks.harness.Sample;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class RoundTripsTest {
  private final RoundTrips trips = new RoundTrips();
  private final RoundTrips.Timer busy = trips.newTimer();
  private final RoundTrips.Timer slow = trips.newTimer();

  @Test
  void aTripThatIsUnderWayAtTheEndCountsAndEarlierAndLaterOnesDoNot() {
    requests(busy, 0, 900);
    requests(slow, 900);
    trips.start();
    requests(busy, 910, 920);
    trips.end();
    requests(busy, 930, 1_800);
    requests(slow, 1_200);

    Sample sample = finish();

    assertThat(sample.get(Metric.REQUEST_WORST)).isCloseTo(300, withinPercentage(1));
    assertThat(sample.get(Metric.LEAST_SERVED)).isEqualTo(50);
  }

  @Test
  void aStarvedConnectionFailsTheRound() {
    requests(busy, 0);
    requests(slow, 0);
    trips.start();
    trips.end();
    requests(busy, 10);
    requests(slow, 2_500);

    assertThatThrownBy(this::finish).hasMessageContaining("starved");
  }

  private Sample finish() {
    return trips.addTo(Sample.of(Metric.REQUESTS, 1));
  }

  private static void requests(RoundTrips.Timer connection, long... atMillis) {
    LongStream.of(atMillis).map(TimeUnit.MILLISECONDS::toNanos).forEach(connection::request);
  }
}
