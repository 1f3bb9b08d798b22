package duppy.micrometer;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import duppy.api.Band;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.Snapshot;
import duppy.api.sync.Gate;
import duppy.api.sync.Permits;
import io.micrometer.core.instrument.FunctionTimer;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MockClock;
import io.micrometer.core.instrument.simple.SimpleConfig;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class GateMetersTest {
  private static final String BAND = "40-49";

  private final MockClock clock = new MockClock();
  private final MeterRegistry registry = new SimpleMeterRegistry(SimpleConfig.DEFAULT, clock);
  private final Scheduler<Priority> scheduler =
      Scheduler.standard().pool("domains:1").band(Band.ranks(40, 49).maxPending(2)).build();
  private final Gate gate = Gate.of(scheduler, Priority.direct(40));

  @BeforeEach
  void bind() {
    new SchedulerMetrics(scheduler).bindTo(registry);
    scheduler.start();
  }

  @AfterEach
  void stop() {
    scheduler.close();
  }

  private double read(String name, String ranks, String... tags) {
    clock.add(100, MILLISECONDS);
    var meter = registry.get(name).tag("ranks", ranks).tags(tags).meter();
    return meter.measure().iterator().next().getValue();
  }

  private double refused(String reason) {
    return read("duppy.gate.refused", BAND, "reason", reason);
  }

  private Snapshot.GateCount count() {
    return scheduler.snapshot().gates().getLast();
  }

  /** Detached, or the caller's next entry would be inside it. */
  private static Gate.Ticket open(Gate gate) {
    Gate.Ticket ticket = gate.enter();
    ticket.detach();
    return ticket;
  }

  /** The test's timeout ends a wait for what never comes. */
  private static void await(BooleanSupplier condition) {
    while (!condition.getAsBoolean()) {
      Thread.yield();
    }
  }

  @Test
  void byTierShowsTheNamedRanksAlone() {
    MeterRegistry named = new SimpleMeterRegistry();
    try (var metrics =
            new SchedulerMetrics(scheduler)
                .byTier(Map.of("high", 9, "normal", 10, "low", 39, "bulk", 45));
        var _ = open(gate)) {
      metrics.bindTo(named);
      assertThat(named.get("duppy.gate.inside").gauges())
          .extracting(each ->
              each.getId().getTag("tier") + " " + each.getId().getTag("ranks") + " " + each.value())
          .containsExactlyInAnyOrder(
              "high 9 0.0", "normal 10-11 0.0", "low 39 0.0", "bulk 40-49 1.0");
      assertThat(named.get("duppy.band.pending").tag("tier", "bulk").gauge().value()).isOne();
    }
  }

  @Test
  void aBandShowsWhoIsInsideAndWhoWaitsAndThenTheirAdmissions() throws Exception {
    Gate.Ticket first = open(gate);
    Gate.Ticket second = open(gate);
    Thread job = Thread.ofPlatform().start(() -> gate.enterWhenFree("job").close());
    await(() -> count().oldestWaitNanos() > 0);

    assertThat(read("duppy.gate.inside", BAND)).isEqualTo(2);
    assertThat(read("duppy.gate.waiting", BAND)).isEqualTo(1);
    assertThat(read("duppy.gate.flow.pending", BAND, "flow", "job")).isEqualTo(1);
    assertThat(read("duppy.gate.inside", "0-39")).isZero();
    long before = count().oldestWaitNanos();
    long waited = Math.round(read("duppy.gate.oldest.wait", BAND) * 1e9);
    assertThat(waited).isBetween(before, count().oldestWaitNanos());

    first.close();
    second.close();
    job.join();

    assertThat(read("duppy.gate.inside", BAND)).isZero();
    assertThat(read("duppy.gate.oldest.wait", BAND)).isZero();
    FunctionTimer admissions =
        registry.get("duppy.gate.admissions").tag("ranks", BAND).functionTimer();
    assertThat(admissions.count()).isEqualTo(3);
    assertThat(Math.round(admissions.totalTime(NANOSECONDS)))
        .isGreaterThanOrEqualTo(waited)
        .isEqualTo(count().totalWaitNanos());
  }

  @Test
  void aBandShowsWhoWaitsForAPermit() {
    Permits none = Permits.of(scheduler, 0);
    scheduler.launch(Priority.direct(45), none::acquire);
    await(() -> count().oldestPermitWaitNanos() > 0);

    assertThat(read("duppy.permits.waiting", BAND)).isEqualTo(1);
    assertThat(read("duppy.gate.waiting", BAND)).isZero();
    long before = count().oldestPermitWaitNanos();
    long waited = Math.round(read("duppy.permits.oldest.wait", BAND) * 1e9);
    assertThat(waited).isBetween(before, count().oldestPermitWaitNanos());
  }

  @Test
  void refusalsAreCountedByReason() throws Exception {
    Gate.Ticket first = open(gate);
    Gate.Ticket second = open(gate);
    refuse(3, gate::enter);
    first.close();
    second.close();
    // A task that is ready behind a busy worker is a backlog, which shuts the gate.
    Semaphore end = new Semaphore(0);
    scheduler.submit(Priority.direct(0), end::acquireUninterruptibly);
    scheduler.submit(Priority.direct(40), () -> {});
    Thread drain = Thread.ofPlatform().unstarted(() -> scheduler.drain(Duration.ofMinutes(1)));
    try {
      refuse(2, () -> gate.enter(null, Duration.ZERO));
      drain.start();
      await(() -> !scheduler.admits(Priority.direct(0)));
      refuse(1, gate::enter);

      assertThat(refused("full")).isEqualTo(3);
      assertThat(refused("waited_too_long")).isEqualTo(2);
      assertThat(refused("draining")).isEqualTo(1);
    } finally {
      end.release();
    }
    drain.join();
  }

  private static void refuse(int times, Runnable entry) {
    for (int i = 0; i < times; i++) {
      assertThatThrownBy(entry::run).isInstanceOf(Gate.Refused.class);
    }
  }

  @Test
  void gatesInNoBandCountUnderTheirGapEvenIfMadeLater() {
    open(Gate.of(scheduler, Priority.direct(3)));
    open(Gate.of(scheduler, Priority.direct(39)));
    open(Gate.of(scheduler, Priority.direct(50)));

    assertThat(read("duppy.gate.inside", "0-39")).isEqualTo(2);
    assertThat(read("duppy.gate.admissions", "0-39")).isEqualTo(2);
    assertThat(read("duppy.gate.inside", BAND)).isZero();
    assertThat(read("duppy.gate.inside", "50-63")).isEqualTo(1);
  }
}
