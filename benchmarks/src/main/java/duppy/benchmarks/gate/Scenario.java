package duppy.benchmarks.gate;

import duppy.benchmarks.harness.Sample;
import java.util.List;

/** The load of a round, and what is measured of it. */
interface Scenario {
  Sample play(Bottleneck bottleneck, Limiter limiter, long lengthNanos);

  /** The flows that a peer is told of beforehand. */
  default List<String> flows() {
    return List.of();
  }
}
