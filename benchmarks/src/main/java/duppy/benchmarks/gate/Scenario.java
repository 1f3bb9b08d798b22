package duppy.benchmarks.gate;

import duppy.benchmarks.harness.Sample;
import duppy.benchmarks.harness.Workload;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The load of a round, and what is measured of it. */
interface Scenario {
  Sample play(Bottleneck bottleneck, Limiter limiter, long lengthNanos);

  /** The flows that a peer is told of beforehand. */
  default List<String> flows() {
    return List.of();
  }

  /** One limiter serves all rounds, as in a server, so an adaptive one keeps what it has learnt. */
  default Workload on(Bottleneck bottleneck, LimiterKind kind) {
    return new Workload() {
      private @Nullable Limiter started;

      @Override
      public Sample measure(Duration length) {
        if (started == null) {
          started = kind.start(bottleneck, flows());
        }
        return play(bottleneck, started, length.toNanos());
      }

      @Override
      public void close() {
        if (started != null) {
          started.close();
          started = null;
        }
      }
    };
  }
}
