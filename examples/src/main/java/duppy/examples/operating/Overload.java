package duppy.examples.operating;

import duppy.api.Band;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.sync.Gate;
import duppy.api.sync.Permits;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/** A service that keeps its checkouts quick while reports and exports overload it. */
final class Overload {
  static final Priority CHECKOUT = Priority.direct(10);
  static final Priority REPORT = Priority.direct(40);
  static final Priority EXPORT = Priority.threaded(50);

  private Overload() {}

  static Scheduler.Builder<Priority> builder() {
    return Scheduler.standard()
        .band(Band.ranks(40, 49).maxWait(Duration.ofMillis(500)).minShare(0.05))
        .band(Band.ranks(50, 63).maxBlocking(8).maxPending(1_000));
  }

  static Gate reports(Scheduler<Priority> s) {
    Gate reports = Gate.of(s, REPORT);
    return reports;
  }

  /** Returns an HTTP status. */
  static int handle(Gate reports, String tenant, Runnable request) {
    try (var _ = reports.enter(tenant)) {
      request.run();
      return 200;
    } catch (Gate.Refused _) {
      return 503;
    }
  }

  static void handOver(Gate reports, String tenant, Executor executor, Runnable rest) {
    Gate.Ticket ticket = reports.enter(tenant);
    ticket.detach();
    try {
      executor.execute(() -> {
        try (ticket) {
          ticket.attach();
          rest.run();
        }
      });
    } catch (RuntimeException notStarted) {
      ticket.close();
      throw notStarted;
    }
  }

  static long total(Scheduler<Priority> s, long[] rows) {
    long total = 0;
    for (long row : rows) {
      s.checkpoint();
      total += row;
    }
    return total;
  }

  static Permits licences(Scheduler<Priority> s) {
    Permits licences = Permits.of(s, 10).reserve(2, CHECKOUT.rank());
    return licences;
  }

  static <T> T render(Permits licences, Supplier<T> renderer) {
    licences.acquire();
    try {
      return renderer.get();
    } finally {
      licences.release();
    }
  }
}
