package duppy.examples.operating;

import duppy.api.Band;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.sync.Permits;
import java.time.Duration;
import java.util.function.Supplier;

/** A service that keeps its checkouts quick while reports and exports overload it. */
final class Overload {
  static final Priority CHECKOUT = Priority.direct(10);
  static final Priority REPORT = Priority.direct(40);
  static final Priority EXPORT = Priority.threaded(50);

  private Overload() {}

  static Scheduler.Builder<Priority> builder() {
    return Scheduler.standard()
        .band(Band.ranks(40, 49).maxWait(Duration.ofMillis(200)).minShare(0.1))
        .band(Band.ranks(50, 63).maxBlocking(8).maxPending(1_000));
  }

  /** Call this on a ranked thread. It returns an HTTP status. */
  static int handle(Scheduler<Priority> s, Priority priority, Runnable request) {
    if (!s.admits(priority)) {
      return 503;
    }
    s.reschedule(priority);
    request.run();
    return 200;
  }

  static long total(Scheduler<Priority> s, long[] rows) {
    long total = 0;
    for (long row : rows) {
      s.checkpoint();
      total += row;
    }
    return total;
  }

  /** There are as many permits as the pool has connections. */
  static <T> T query(Permits connections, Supplier<T> query) {
    connections.acquire();
    try {
      return query.get();
    } finally {
      connections.release();
    }
  }
}
