package duppy.benchmarks.sockets;

import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** What a server has seen. Noting a request allocates nothing. */
final class Traffic {
  final LongAdder requests = new LongAdder();
  final LongAdder opened = new LongAdder();
  final LongAdder closed = new LongAdder();

  /** The connections that have sent a request. */
  final LongAdder active = new LongAdder();

  private final @Nullable RoundTrips roundTrips;

  Traffic() {
    this.roundTrips = null;
  }

  /** Also times each request, which costs the server a look at the clock. */
  Traffic(RoundTrips roundTrips) {
    this.roundTrips = roundTrips;
  }

  Peer open() {
    opened.increment();
    return new Peer();
  }

  /** One connection, whose requests are noted one at a time. */
  final class Peer {
    private final RoundTrips.@Nullable Timer timer =
        roundTrips == null ? null : roundTrips.newTimer();
    private boolean seen;

    void request() {
      requests.increment();
      if (timer != null) {
        timer.request(System.nanoTime());
      }
      if (!seen) {
        seen = true;
        active.increment();
      }
    }
  }
}
