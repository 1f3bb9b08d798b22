package duppy.benchmarks.gate;

import java.time.Duration;
import java.util.List;

/** The contenders. Only the semaphore is told the size of what it guards. */
enum LimiterKind {
  DUPPY,
  NETFLIX,
  BULKHEAD,
  SEMAPHORE;

  /** For those that let a request wait: half of the clients' patience. */
  static final Duration MAX_WAIT = Request.PATIENCE.dividedBy(2);

  Limiter start(Bottleneck bottleneck, List<String> flows) {
    return switch (this) {
      case DUPPY -> new GatedThreads();
      case NETFLIX -> PeerThreads.behindAdaptiveLimit(flows);
      case BULKHEAD -> PeerThreads.behindBulkheads();
      // Twice the size, so that nothing idles while a permit changes hands.
      case SEMAPHORE -> PeerThreads.behindSemaphore(2 * bottleneck.size);
    };
  }
}
