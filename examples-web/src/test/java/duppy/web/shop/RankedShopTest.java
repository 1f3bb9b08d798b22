package duppy.web.shop;

import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.Handle;
import duppy.api.Priority;
import duppy.api.Scheduler;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;

/** The shop as it is shipped: on ranked threads and H2. */
class RankedShopTest {
  private static final List<String> REPORTS =
      List.of(
          "/report",
          "/%72eport",
          "/report;a=b",
          "/report/catalogue",
          "/report/forecast",
          "/report/stocktake");

  private static ConfigurableApplicationContext shop;
  private static Scheduler<Priority> scheduler;
  private static Customer customer;

  @BeforeAll
  @SuppressWarnings("unchecked")
  static void start() throws SQLException {
    shop =
        ShopApplication.start(
            new Options(0, Options.Threads.RANKED, DatabaseUrl.embedded(), Duration.ZERO, 0));
    scheduler = shop.getBean(Scheduler.class);
    customer = new Customer(ShopApplication.portOf(shop));
  }

  @AfterAll
  static void closingTheShopStopsItsScheduler() throws InterruptedException {
    shop.close();

    assertThat(scheduler.awaitTermination(Duration.ZERO)).isTrue();
  }

  @Test
  void everyRouteAnswersOnRankedThreads() {
    customer.checkEveryRoute();

    assertThat(customer.json("/actuator/duppy").get("rankedThreads").asBoolean()).isTrue();
  }

  @Test
  void aFullBulkTierRefusesEveryReportAndUrgentRoutesStayOpen() throws Exception {
    List<Handle> standIns = new ArrayList<>();
    while (scheduler.admits(Priority.direct(40))) {
      standIns.add(scheduler.schedule(Priority.direct(40), Duration.ofHours(1), () -> {}));
    }
    try {
      for (String report : REPORTS) {
        HttpResponse<String> refused = customer.send(report).join();
        assertThat(refused.statusCode()).as(report).isEqualTo(503);
        assertThat(refused.headers().firstValue("Retry-After")).contains("1");
      }
      assertThat(customer.status("/price/1")).isEqualTo(200);
      assertThat(customer.status("/actuator/health")).isEqualTo(200);
      assertThat(customer.bulkTier().at("/refusals/full").asInt()).isEqualTo(REPORTS.size());
      assertThat(customer.meters())
          .contains("duppy_tasks{", "duppy_lateness_max_seconds{", "duppy_slots_used ");
    } finally {
      standIns.forEach(Handle::cancel);
    }
    assertThat(customer.status("/report")).isEqualTo(200);
  }

  @Test
  void reportsLeaveTwoConnectionsToPricesAndHealth() throws Exception {
    DataSource pool = shop.getBean(DataSource.class);
    List<Connection> held = new ArrayList<>();
    CompletableFuture<HttpResponse<String>> report;
    try {
      while (held.size() < ShopApplication.CONNECTIONS - 2) {
        held.add(pool.getConnection());
      }
      report = customer.send("/report");
      Customer.until(() -> customer.bulkTier().at("/waits/forPermits").asInt() == 1);

      assertThat(customer.status("/price/1")).isEqualTo(200);
      assertThat(customer.status("/actuator/health")).isEqualTo(200);
      assertThat(customer.meters()).contains("hikaricp_connections_active{");
      assertThat(report).isNotDone();
    } finally {
      for (Connection connection : held) {
        connection.close();
      }
    }

    assertThat(report.join().statusCode()).isEqualTo(200);
  }

  @Test
  void oneAnnotationIsAllThatItKnowsOfDuppy() throws Exception {
    List<String> knowing = new ArrayList<>();
    try (Stream<Path> sources = Files.list(Path.of("src/main/java/duppy/web/shop"))) {
      for (Path source : sources.toList()) {
        Files.readAllLines(source).stream()
            .filter(line -> line.matches("import duppy\\.(?!web).*| *@Tier.*"))
            .forEach(knowing::add);
      }
    }

    assertThat(knowing).containsExactly("import duppy.spring.Tier;", "@Tier(\"bulk\")");
  }
}
