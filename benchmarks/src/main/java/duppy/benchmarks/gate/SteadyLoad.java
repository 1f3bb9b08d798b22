package duppy.benchmarks.gate;

import duppy.benchmarks.harness.Metric;
import duppy.benchmarks.harness.Sample;
import java.util.List;

/**
 * A multiple of the capacity.
 *
 * @param unmeasured the first part of the round, in which the backlog builds up
 */
record SteadyLoad(int timesCapacity, double unmeasured) implements Scenario {
  @Override
  public Sample play(Bottleneck bottleneck, Limiter limiter, long lengthNanos) {
    Goodput goodput = new Goodput(new Window((long) (unmeasured * lengthNanos), lengthNanos));
    List<Clients> clients = List.of(Clients.atTimesCapacity(timesCapacity, bottleneck));
    Round round = new Round(bottleneck, limiter, clients, Window.NONE, goodput);
    round.offerUntil(lengthNanos);
    round.finish();
    return Sample.of(Metric.GOODPUT, goodput.timesCapacityOf(bottleneck));
  }
}
