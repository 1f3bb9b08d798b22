package duppy.micrometer;

import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.sync.Gate;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import io.micrometer.core.instrument.config.MeterFilter;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.lang.ref.WeakReference;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class RemovalTest {
  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final Scheduler<Priority> first = withSlots(5);
  private final Scheduler<Priority> second = withSlots(7);

  private static Scheduler<Priority> withSlots(int slots) {
    Scheduler<Priority> scheduler =
        Scheduler.standard().pool("domains:1").maxBlocking(slots).build();
    scheduler.start();
    return scheduler;
  }

  @AfterEach
  void stop() {
    first.close();
    second.close();
  }

  private static SchedulerMetrics bind(Scheduler<?> scheduler, MeterRegistry to) {
    SchedulerMetrics metrics = new SchedulerMetrics(scheduler);
    metrics.bindTo(to);
    return metrics;
  }

  private Gauge slots() {
    return registry.get("duppy.slots.max").gauge();
  }

  @Test
  void aCloseRemovesItsMetersFromEachRegistryAndNoOthers() {
    Counter other = registry.counter("duppy.other");
    MeterRegistry another = new SimpleMeterRegistry();
    Gate.of(first, Priority.direct(0)).enter("tenant").detach();
    SchedulerMetrics metrics = bind(first, registry);
    metrics.bindTo(another);
    assertThat(registry.scrape()).contains("flow=\"tenant\"");

    metrics.close();

    assertThat(registry.getMeters()).containsExactly(other);
    assertThat(another.getMeters()).isEmpty();
    assertThat(first.admits(Priority.direct(0))).isTrue();
  }

  @Test
  void aStoppedSchedulerIsNotShownThoughNobodyClosesItsBinder() {
    bind(first, registry);
    Gauge slots = slots();
    assertThat(slots.value()).isEqualTo(5);

    first.close();

    assertThat(slots.value()).isNaN();
    assertThat(registry.getMeters()).isEmpty();
  }

  @Test
  void aScrapeOutlivesTheRemovalThatItCauses() {
    bind(first, registry);
    first.close();

    assertThat(registry.scrape()).doesNotContain("duppy_slots_max 5");
    assertThat(registry.scrape()).isEmpty();
  }

  @Test
  void aNewSchedulerTakesTheNamesOfAStoppedOneAndKeepsThem() {
    SchedulerMetrics old = bind(first, registry);
    Gauge oldSlots = slots();
    first.close();

    bind(second, registry);
    old.close();

    assertThat(oldSlots.value()).isNaN();
    assertThat(slots().value()).isEqualTo(7);
  }

  @Test
  void aNewSchedulerTakesTheNamesOfAClosedBinderThroughFiltersAndAComposite() {
    CompositeMeterRegistry composite = new CompositeMeterRegistry().add(registry);
    composite
        .config()
        .commonTags("app", "shop")
        .meterFilter(MeterFilter.denyNameStartsWith("duppy.workers"));
    registry.config().commonTags("host", "a");
    bind(first, composite).close();
    assertThat(registry.getMeters()).isEmpty();

    bind(second, composite);

    assertThat(registry.scrape()).contains("duppy_slots_max{app=\"shop\",host=\"a\"} 7.0");
  }

  @Test
  void aBinderThatFoundItsNamesTakenRemovesNothing() {
    bind(first, registry);
    List<Meter> bound = registry.getMeters();

    bind(second, registry).close();

    assertThat(registry.getMeters()).containsExactlyInAnyOrderElementsOf(bound);
    assertThat(slots().value()).isEqualTo(5);
  }

  @Test
  void aStopLeavesTheMetersOfAnotherScheduler() {
    new SchedulerMetrics(first, Tags.of("name", "first")).bindTo(registry);
    new SchedulerMetrics(second, Tags.of("name", "second")).bindTo(registry);

    first.close();
    registry.scrape();

    assertThat(registry.scrape())
        .contains("duppy_slots_max{name=\"second\"} 7.0")
        .doesNotContain("name=\"first\"");
  }

  @Test
  void aSchedulerThatHasStoppedBindsNothing() {
    first.close();

    bind(first, registry);

    assertThat(registry.getMeters()).isEmpty();
  }

  @Test
  void theRegistryLetsGoOfTheSchedulerOfAClosedBinder() {
    WeakReference<Scheduler<?>> scheduler = boundAndClosed();

    System.gc();

    assertThat(scheduler.get()).isNull();
  }

  private WeakReference<Scheduler<?>> boundAndClosed() {
    Scheduler<?> unstarted = Scheduler.standard().build();
    bind(unstarted, registry).close();
    return new WeakReference<>(unstarted);
  }
}
