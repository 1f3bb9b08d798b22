package duppy.benchmarks.gate;

import java.time.Duration;
import java.util.List;

/**
 * Requests at even intervals, whatever becomes of the earlier ones. They take the flows in turn.
 */
record Clients(List<String> flows, Duration cost, long periodNanos) {
  static final String BULK = "bulk";

  static Clients atTimesCapacity(double times, Bottleneck bottleneck, Duration cost) {
    return new Clients(List.of(BULK), cost, (long) (cost.toNanos() / times / bottleneck.size));
  }

  static Clients atTimesCapacity(double times, Bottleneck bottleneck) {
    return atTimesCapacity(times, bottleneck, bottleneck.usualCost());
  }
}
