package duppy.benchmarks.tick;

import duppy.benchmarks.harness.Metric;
import duppy.benchmarks.harness.Sample;
import duppy.benchmarks.harness.Usage;
import duppy.benchmarks.harness.Verify;
import duppy.benchmarks.harness.Workload;
import duppy.benchmarks.peers.Workers;
import java.time.Duration;
import java.util.function.Function;
import org.HdrHistogram.Histogram;

/** A round of ticks beside a load. The ticks that pass while the load builds up do not count. */
record TickWorkload(Duration period, Function<TickLog, Rig> rig, Function<Workers, Load> load)
    implements Workload {
  /** A tick that does not run once in this time is starved, and its round ends there. */
  private static final Duration STARVATION = Duration.ofSeconds(1);

  @Override
  public Sample measure(Duration length) throws InterruptedException {
    TickLog log = new TickLog(period, length);
    try (Rig ticking = rig.apply(log)) {
      Load bulk = load.apply(ticking.bulk());
      Thread.sleep(log.leadIn());
      Usage start = Usage.soFar();
      long workBefore = bulk.nanosOfWork();
      long ticksBefore = log.seen();

      Duration trial = length.compareTo(STARVATION) < 0 ? length : STARVATION;
      Thread.sleep(trial);
      boolean starved = log.seen() == ticksBefore && ticksBefore < log.ticks();
      if (!starved) {
        Thread.sleep(length.minus(trial));
      }
      long work = bulk.nanosOfWork() - workBefore;
      Usage used = Usage.since(start);
      bulk.stop();

      Sample sample =
          (starved ? confirmStarved(log, ticksBefore) : log.awaitAll())
              .and(Metric.CPU, used.percentOfACore());
      return bulk.isEmpty() ? sample : sample.and(Metric.BULK_WORK, 100.0 * work / used.nanos());
    }
  }

  /** A tick that does not run without the load either is broken, and not starved. */
  private static Sample confirmStarved(TickLog log, long ticksBefore) {
    Verify.reaches("tick after the load", 1, () -> Math.min(1, log.seen() - ticksBefore));
    return Sample.ofTicks(new Histogram(3));
  }
}
