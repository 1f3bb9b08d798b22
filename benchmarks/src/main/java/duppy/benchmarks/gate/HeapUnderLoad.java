package duppy.benchmarks.gate;

import duppy.benchmarks.harness.Heap;
import duppy.benchmarks.harness.Metric;
import duppy.benchmarks.harness.Sample;
import java.util.List;

/**
 * The live heap at ten times capacity, halfway through a round and at its end. It is a case of its
 * own, since the collections would take from the goodput.
 */
final class HeapUnderLoad implements Scenario {
  @Override
  public Sample play(Bottleneck bottleneck, Limiter limiter, long lengthNanos) {
    List<Clients> clients = List.of(Clients.atTimesCapacity(10, bottleneck));
    Round round = new Round(bottleneck, limiter, clients, Window.NONE);
    round.offerUntil(lengthNanos / 2);
    long early = Heap.liveBytes();
    round.offerUntil(lengthNanos);
    long late = Heap.liveBytes();
    round.finish();
    return Sample.of(Metric.LIVE_HEAP, late / 1e6)
        .and(Metric.HEAP_LATE_TO_EARLY, (double) late / early);
  }
}
