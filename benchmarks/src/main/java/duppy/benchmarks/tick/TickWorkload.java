package duppy.benchmarks.tick;

import duppy.benchmarks.harness.Metric;
import duppy.benchmarks.harness.Sample;
import duppy.benchmarks.harness.Workload;
import duppy.benchmarks.peers.Workers;
import java.time.Duration;
import java.util.function.Function;

/** A round of ticks beside a load. The ticks that pass while the load builds up do not count. */
record TickWorkload(Function<TickLog, Rig> rig, Function<Workers, Load> load) implements Workload {
  @Override
  public Sample measure(Duration length) throws InterruptedException {
    Duration leadIn = length.dividedBy(20);
    TickLog log = new TickLog(leadIn, length);
    try (Rig ticking = rig.apply(log)) {
      Load bulk = load.apply(ticking.bulk());
      Thread.sleep(leadIn);
      double rate = bulk.slicesPerSecondOver(length);
      // Starved ticks run once the load is gone, and so are as late as the round let them be.
      bulk.stop();
      return log.awaitAll().and(Metric.BULK, rate);
    }
  }
}
