package duppy.micrometer;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.sync.Gate;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MockClock;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** With the Prometheus registry, whose scrape is what adds and removes these meters. */
class FlowMetersTest {
  private static final String PENDING = "duppy_gate_flow_pending";

  private final MockClock clock = new MockClock();
  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT, new PrometheusRegistry(), clock);
  private final Scheduler<Priority> scheduler = Scheduler.standard().pool("domains:1").build();
  private final SchedulerMetrics metrics = new SchedulerMetrics(scheduler);
  private final List<Gate.Ticket> tickets = new ArrayList<>();

  @BeforeEach
  void bind() {
    metrics.bindTo(registry);
  }

  @AfterEach
  void stop() {
    scheduler.close();
  }

  private void open(int rank, Object flow, int times) {
    for (int i = 0; i < times; i++) {
      tickets.add(Gate.of(scheduler, Priority.direct(rank)).enter(flow));
      tickets.getLast().detach();
    }
  }

  private void closeAll() {
    tickets.forEach(Gate.Ticket::close);
    tickets.clear();
  }

  /** The scrape that finds a change may have passed the flows' meters already. */
  private List<String> flowsInSecondScrape() {
    clock.add(100, MILLISECONDS);
    registry.scrape();
    return registry.scrape().lines().filter(line -> line.startsWith(PENDING)).toList();
  }

  private static String line(String flow, int pending) {
    return PENDING + "{flow=\"" + flow + "\",ranks=\"0-63\"} " + pending + ".0";
  }

  @Test
  void theFiveHeaviestOfAllRanksInTheRangeAreShown() {
    for (int weight = 1; weight <= 7; weight++) {
      open(weight % 2, "tenant " + weight, weight);
    }
    open(0, "tenant 7", 1);

    assertThat(flowsInSecondScrape())
        .containsExactlyInAnyOrder(
            line("tenant 3", 3),
            line("tenant 4", 4),
            line("tenant 5", 5),
            line("tenant 6", 6),
            line("tenant 7", 8));
  }

  @Test
  void aFlowShowsHowMuchOfItsWorkWaits() throws InterruptedException {
    open(10, "tenant", 2);
    Gate gate = Gate.of(scheduler, Priority.direct(10));
    CountDownLatch behind = new CountDownLatch(1);
    Semaphore end = new Semaphore(0);
    // The only worker runs the first until it waits in the line, and is then held by the second.
    scheduler.launch(Priority.direct(0), () -> gate.enter("tenant").close());
    scheduler.submit(
        Priority.direct(1),
        () -> {
          behind.countDown();
          end.acquireUninterruptibly();
        });
    scheduler.start();
    behind.await();

    try {
      assertThat(flowsInSecondScrape()).containsExactly(line("tenant", 3));
      assertThat(registry.get("duppy.gate.flow.waiting").tag("flow", "tenant").gauge().value())
          .isEqualTo(1);
    } finally {
      end.release();
    }
  }

  @Test
  void flowsThatHavePassedLeaveNoMeter() {
    List<Meter> fixed = registry.getMeters();
    for (int wave = 0; wave < 100; wave++) {
      closeAll();
      for (int flow = 0; flow < 20; flow++) {
        open(0, wave + "/" + flow, 1);
      }
      String ofThisWave = "\"" + wave + "/";

      assertThat(flowsInSecondScrape()).hasSize(5).allMatch(line -> line.contains(ofThisWave));
      assertThat(registry.getMeters()).hasSize(fixed.size() + 10);
    }
    closeAll();

    assertThat(flowsInSecondScrape()).isEmpty();
    assertThat(registry.getMeters()).containsExactlyInAnyOrderElementsOf(fixed);
  }

  @Test
  void aNameStaysText() {
    open(0, "a\"} 1\nduppy_workers 9 \\", 1);
    open(0, "", 1);
    open(0, "é%s{}", 1);

    assertThat(flowsInSecondScrape())
        .containsExactlyInAnyOrder(
            line("a\\\"} 1?duppy_workers 9 \\\\", 1), line("", 1), line("é%s{}", 1));
    assertThat(registry.scrape().lines().filter(line -> line.startsWith("duppy_workers")))
        .containsExactly("duppy_workers 1.0");
  }

  @Test
  void keysThatReadTheSameMakeOneSeries() {
    open(0, 7, 1);
    open(0, "7", 2);
    open(0, "x\uD800", 1);
    open(0, "x\uD801", 1);

    assertThat(flowsInSecondScrape()).containsExactlyInAnyOrder(line("7", 3), line("x?", 2));
  }

  @Test
  void aCloseAmidScrapesAndChangingFlowsLeavesNoMeter() {
    for (int round = 0; round < 50; round++) {
      CompletableFuture<Void> scrapes =
          CompletableFuture.runAsync(() -> {
            while (!registry.getMeters().isEmpty()) {
              flowsInSecondScrape();
            }
          });
      for (int flow = 0; flow < 3; flow++) {
        closeAll();
        open(0, round + "/" + flow, 1);
        registry.scrape();
      }
      metrics.close();

      assertThat(registry.getMeters()).isEmpty();
      scrapes.join();
      assertThat(registry.scrape()).isEmpty();
      metrics.bindTo(registry);
    }
  }
}
