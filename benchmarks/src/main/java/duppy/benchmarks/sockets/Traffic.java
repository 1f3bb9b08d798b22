package duppy.benchmarks.sockets;

import java.util.concurrent.atomic.LongAdder;

/** What a server has seen. */
public final class Traffic {
  final LongAdder requests = new LongAdder();
  final LongAdder opened = new LongAdder();
  final LongAdder closed = new LongAdder();

  /** The connections that have sent a request. */
  final LongAdder active = new LongAdder();

  void request(boolean firstOfConnection) {
    requests.increment();
    if (firstOfConnection) {
      active.increment();
    }
  }
}
