package duppy.micrometer;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import duppy.api.Band;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.Snapshot;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MockClock;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.simple.SimpleConfig;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SchedulerMetricsTest {
  private final MockClock clock = new MockClock();
  private final MeterRegistry registry = new SimpleMeterRegistry(SimpleConfig.DEFAULT, clock);
  private final CountDownLatch failed = new CountDownLatch(1);
  private final Scheduler<Priority> scheduler =
      Scheduler.standard()
          .pool("domains:1")
          .maxBlocking(5)
          .band(Band.ranks(40, 49).maxPending(2))
          .band(Band.ranks(0, 0))
          .onError((_, _) -> failed.countDown())
          .build();

  @BeforeEach
  void bind() {
    new SchedulerMetrics(scheduler).bindTo(registry);
  }

  @AfterEach
  void stop() {
    scheduler.close();
  }

  /** Reads a meter once the shared snapshot has expired. */
  private double read(String name, String... tags) {
    clock.add(100, MILLISECONDS);
    return registry.get(name).tags(tags).meter().measure().iterator().next().getValue();
  }

  private double tasks(String ranks, String execution, String state) {
    return read("duppy.tasks", "ranks", ranks, "execution", execution, "state", state);
  }

  @Test
  void queuesAreCountedByBandAndByGap() {
    scheduler.submit(Priority.direct(1), () -> {});
    scheduler.submit(Priority.direct(39), () -> {});
    scheduler.submit(Priority.direct(40), () -> {});
    scheduler.schedule(Priority.threaded(63), Duration.ofHours(1), () -> {});

    assertThat(tasks("0", "direct", "ready")).isZero();
    assertThat(tasks("1-39", "direct", "ready")).isEqualTo(2);
    assertThat(tasks("40-49", "direct", "ready")).isEqualTo(1);
    assertThat(tasks("50-63", "threaded", "waiting")).isEqualTo(1);
    assertThat(tasks("50-63", "direct", "waiting")).isZero();
  }

  @Test
  void aBandShowsItsBacklogAndItsRefusals() {
    scheduler.submit(Priority.direct(40), () -> {});
    scheduler.submit(Priority.direct(49), () -> {});
    assertThatThrownBy(() -> scheduler.submit(Priority.direct(45), () -> {}))
        .isInstanceOf(RejectedExecutionException.class);

    assertThat(read("duppy.band.pending", "ranks", "40-49")).isEqualTo(2);
    assertThat(read("duppy.band.refused", "ranks", "40-49")).isEqualTo(1);
    assertThat(read("duppy.band.refused", "ranks", "0")).isZero();
    assertThat(read("duppy.band.share", "ranks", "40-49")).isZero();
    long before = scheduler.snapshot().bands().getLast().oldestWaitNanos();
    double waitedNanos = read("duppy.band.oldest.wait", "ranks", "40-49") * 1e9;
    long after = scheduler.snapshot().bands().getLast().oldestWaitNanos();
    assertThat(Math.round(waitedNanos)).isBetween(before, after);
  }

  @Test
  void theBudgetFailuresAndLatenessFollowTheScheduler() throws Exception {
    Semaphore begun = new Semaphore(0);
    Semaphore end = new Semaphore(0);
    scheduler.submit(
        Priority.direct(3),
        () -> {
          throw new IllegalStateException();
        });
    scheduler.submit(
        Priority.threaded(60),
        () -> {
          begun.release();
          end.acquireUninterruptibly();
        });
    scheduler.start();
    failed.await();
    begun.acquire();

    try {
      assertThat(read("duppy.workers")).isEqualTo(1);
      assertThat(read("duppy.failures")).isEqualTo(1);
      assertThat(read("duppy.slots.max")).isEqualTo(5);
      assertThat(read("duppy.slots.used")).isEqualTo(1);
      assertThat(tasks("50-63", "threaded", "running")).isEqualTo(1);
      Snapshot.Lateness late = scheduler.snapshot().lateness().get(3);
      assertThat(read("duppy.lateness.percentile", "ranks", "1-39", "phi", "0.99") * 1e9)
          .isCloseTo((double) late.p99().toNanos(), withinPercentage(0.001));
      assertThat(
              registry
                  .get("duppy.lateness.max")
                  .tag("ranks", "1-39")
                  .timeGauge()
                  .value(NANOSECONDS))
          .isCloseTo((double) late.max().toNanos(), withinPercentage(0.001));
      assertThat(read("duppy.lateness.max", "ranks", "0")).isZero();
    } finally {
      end.release();
    }
  }

  @Test
  void noWorkAddsAMeter() {
    List<Meter> bound = registry.getMeters();
    for (int rank = 0; rank < 40; rank++) {
      scheduler.submit(Priority.direct(rank), () -> {});
    }

    assertThat(tasks("1-39", "direct", "ready")).isEqualTo(39);
    assertThat(registry.getMeters()).containsExactlyInAnyOrderElementsOf(bound);
    assertThat(bound).allMatch(meter -> meter.getId().getName().matches("duppy(\\.[a-z]+)+"));
  }

  @Test
  void metersShareASnapshotAndOutliveTheirBinder() {
    var pending = registry.get("duppy.band.pending").tag("ranks", "0").gauge();
    scheduler.submit(Priority.direct(0), () -> {});
    System.gc();

    clock.add(99, MILLISECONDS);
    assertThat(pending.value()).isZero();
    clock.add(1, MILLISECONDS);
    assertThat(pending.value()).isEqualTo(1);
  }

  @Test
  void tagsTellSchedulersApart() {
    try (Scheduler<Priority> other = Scheduler.standard().maxBlocking(7).build()) {
      new SchedulerMetrics(other, Tags.of("name", "other")).bindTo(registry);

      assertThat(read("duppy.slots.max", "name", "other")).isEqualTo(7);
      assertThat(registry.get("duppy.tasks").tag("name", "other").gauges())
          .extracting(gauge -> gauge.getId().getTag("ranks"))
          .containsOnly("0-63");
    }
  }
}
