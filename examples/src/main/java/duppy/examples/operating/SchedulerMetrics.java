package duppy.examples.operating;

import duppy.api.Scheduler;
import duppy.api.Snapshot;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import java.util.ArrayList;
import java.util.List;

/**
 * Publishes snapshots through Micrometer. A snapshot has a cost, so all meters share the latest.
 */
final class SchedulerMetrics {
  private final Scheduler<?> scheduler;
  private final MultiGauge tasks;
  private final MultiGauge lateness;
  private volatile Snapshot latest;

  SchedulerMetrics(Scheduler<?> scheduler, MeterRegistry registry) {
    this.scheduler = scheduler;
    this.latest = scheduler.snapshot();
    tasks = MultiGauge.builder("duppy.tasks").register(registry);
    lateness = MultiGauge.builder("duppy.lateness.p99").baseUnit("seconds").register(registry);
    Gauge.builder("duppy.workers", () -> latest.workers()).register(registry);
    Gauge.builder("duppy.slots.used", () -> latest.slotsInUse()).register(registry);
    FunctionCounter.builder("duppy.failures", this, self -> (double) self.latest.failures())
        .register(registry);
  }

  /** Call this every few seconds, from a thread that overload cannot hold up. */
  void refresh() {
    Snapshot snapshot = scheduler.snapshot();
    List<MultiGauge.Row<?>> counts = new ArrayList<>();
    for (Snapshot.Count count : snapshot.counts()) {
      Tags tags = Tags.of("class", count.execution().name(), "rank", "" + count.rank());
      counts.add(MultiGauge.Row.of(tags.and("state", "ready"), count.ready()));
      counts.add(MultiGauge.Row.of(tags.and("state", "waiting"), count.waiting()));
      counts.add(MultiGauge.Row.of(tags.and("state", "running"), count.running()));
    }
    List<MultiGauge.Row<?>> waits = new ArrayList<>();
    snapshot
        .lateness()
        .forEach((rank, late) ->
            waits.add(MultiGauge.Row.of(Tags.of("rank", "" + rank), late.p99().toNanos() / 1e9)));
    tasks.register(counts, true);
    lateness.register(waits, true);
    latest = snapshot;
  }
}
