package duppy.micrometer;

import duppy.api.Scheduler;
import duppy.api.Snapshot;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.TimeGauge;
import java.util.concurrent.TimeUnit;
import java.util.function.ToDoubleFunction;

/** Registers meters that share a recent snapshot, since taking one walks the queues. */
final class SnapshotMeters {
  private static final long MAX_AGE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  private record Taken(Snapshot snapshot, long atNanos) {}

  private final Scheduler<?> scheduler;
  private final MeterRegistry registry;
  private final Tags common;
  private Taken latest;

  SnapshotMeters(Scheduler<?> scheduler, MeterRegistry registry, Tags common) {
    this.scheduler = scheduler;
    this.registry = registry;
    this.common = common;
    latest = take();
  }

  void gauge(String name, Tags tags, String description, ToDoubleFunction<Snapshot> figure) {
    Gauge.builder(name, this, reading(figure))
        .tags(common.and(tags))
        .description(description)
        .register(registry);
  }

  void nanosGauge(String name, Tags tags, String description, ToDoubleFunction<Snapshot> figure) {
    TimeGauge.builder(name, this, TimeUnit.NANOSECONDS, reading(figure))
        .tags(common.and(tags))
        .description(description)
        .register(registry);
  }

  void counter(String name, Tags tags, String description, ToDoubleFunction<Snapshot> figure) {
    FunctionCounter.builder(name, this, reading(figure))
        .tags(common.and(tags))
        .description(description)
        .register(registry);
  }

  /** A meter holds its object weakly and its function strongly, so the function captures this. */
  private ToDoubleFunction<SnapshotMeters> reading(ToDoubleFunction<Snapshot> figure) {
    return _ -> figure.applyAsDouble(recent());
  }

  /** One reader renews it at a time, so that no counter goes backwards. */
  synchronized Snapshot recent() {
    if (nowNanos() - latest.atNanos >= MAX_AGE_NANOS) {
      latest = take();
    }
    return latest.snapshot;
  }

  /** Its age counts from its end, or one that is slow to take would never be shared. */
  private Taken take() {
    return new Taken(scheduler.snapshot(), nowNanos());
  }

  private long nowNanos() {
    return registry.config().clock().monotonicTime();
  }
}
