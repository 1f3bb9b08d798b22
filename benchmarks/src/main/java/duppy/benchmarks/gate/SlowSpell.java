package duppy.benchmarks.gate;

import duppy.benchmarks.harness.Metric;
import duppy.benchmarks.harness.Sample;
import java.time.Duration;
import java.util.List;

/**
 * Load at capacity, whose work is ten times slower for a spell. Goodput is that of the second half
 * of the second after the spell. A longer round has a longer spell, and no more time to recover.
 */
final class SlowSpell implements Scenario {
  private static final long RECOVERY_NANOS = Duration.ofSeconds(1).toNanos();

  @Override
  public Sample play(Bottleneck bottleneck, Limiter limiter, long lengthNanos) {
    long recoveryNanos = Math.min(RECOVERY_NANOS, lengthNanos / 2);
    Window slow = new Window(recoveryNanos / 10, lengthNanos - recoveryNanos);
    Goodput during = new Goodput(slow);
    Goodput after = new Goodput(new Window(lengthNanos - recoveryNanos / 2, lengthNanos));
    List<Clients> clients = List.of(Clients.atTimesCapacity(1, bottleneck));
    Round round = new Round(bottleneck, limiter, clients, slow, during, after);
    round.offerUntil(lengthNanos);
    round.finish();
    return Sample.of(Metric.GOODPUT, after.timesCapacityOf(bottleneck))
        .and(Metric.GOODPUT_WHILE_SLOW, during.timesCapacityOf(bottleneck));
  }
}
