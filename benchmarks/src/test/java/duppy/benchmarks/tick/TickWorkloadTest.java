package duppy.benchmarks.tick;

import static org.assertj.core.api.Assertions.assertThat;

import duppy.benchmarks.harness.Metric;
import duppy.benchmarks.harness.Sample;
import duppy.benchmarks.peers.JdkPools;
import duppy.benchmarks.peers.Workers;
import java.time.Duration;
import java.util.concurrent.ScheduledExecutorService;
import org.junit.jupiter.api.Test;

class TickWorkloadTest {
  @Test
  void aTickBehindATaskThatKeepsTheOnlyThreadIsStarved() throws InterruptedException {
    ScheduledExecutorService pool = JdkPools.scheduled(1);
    // The load goes first, so no tick can slip in ahead of it.
    Load hog = Load.looping(Workers.of(pool), 1, () -> {});

    Sample round =
        new TickWorkload(TickLog.FAST, log -> Rig.shared(pool, log), _ -> hog)
            .measure(Duration.ofMillis(20));

    assertThat(round.get(Metric.P99)).isEqualTo(Sample.STARVED);
    assertThat(round.get(Metric.TICKS)).isZero();
  }
}
