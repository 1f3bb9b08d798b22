package duppy.micrometer;

import duppy.api.Snapshot;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.FunctionTimer;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.TimeGauge;
import java.util.concurrent.TimeUnit;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;

/**
 * Adds to a binding meters that read its recent snapshot. A meter holds its object weakly and its
 * function strongly, so each function captures the binding.
 */
final class SnapshotMeters {
  final Binding binding;
  private final Tags common;

  SnapshotMeters(Binding binding, Tags common) {
    this.binding = binding;
    this.common = common;
  }

  Snapshot recent() {
    return binding.recent.get();
  }

  Meter gauge(String name, Tags tags, String description, ToDoubleFunction<Snapshot> figure) {
    return binding.add(registry ->
        Gauge.builder(name, this, _ -> level(figure))
            .tags(common.and(tags))
            .description(description)
            .register(registry));
  }

  void nanosGauge(String name, Tags tags, String description, ToDoubleFunction<Snapshot> figure) {
    binding.add(registry ->
        TimeGauge.builder(name, this, TimeUnit.NANOSECONDS, _ -> level(figure))
            .tags(common.and(tags))
            .description(description)
            .register(registry));
  }

  void counter(String name, Tags tags, String description, ToDoubleFunction<Snapshot> figure) {
    binding.add(registry ->
        FunctionCounter.builder(name, this, _ -> figure.applyAsDouble(totals()))
            .tags(common.and(tags))
            .description(description)
            .register(registry));
  }

  void timer(
      String name,
      Tags tags,
      String description,
      ToLongFunction<Snapshot> count,
      ToDoubleFunction<Snapshot> nanos) {
    binding.add(registry ->
        FunctionTimer.builder(
                name,
                this,
                _ -> count.applyAsLong(totals()),
                _ -> nanos.applyAsDouble(totals()),
                TimeUnit.NANOSECONDS)
            .tags(common.and(tags))
            .description(description)
            .register(registry));
  }

  /** The reading that finds the scheduler stopped must still give something. */
  private double level(ToDoubleFunction<Snapshot> figure) {
    return binding.update() ? figure.applyAsDouble(recent()) : Double.NaN;
  }

  /** These stay true after a stop, and registries that publish differences cannot take NaN. */
  private Snapshot totals() {
    var _ = binding.update();
    return recent();
  }
}
