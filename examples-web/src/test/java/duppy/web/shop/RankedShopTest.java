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
import java.util.concurrent.FutureTask;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.context.ConfigurableApplicationContext;

/** The shop as it is shipped: on ranked threads and H2. */
class RankedShopTest {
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
  void everyRouteAnswers() {
    customer.checkEveryRoute();
  }

  @Test
  void aFewHundredReportsFillTheBandAndUrgentRoutesStayOpen() throws Exception {
    List<Handle> standIns = new ArrayList<>();
    while (scheduler.admits(Priority.direct(40))) {
      standIns.add(scheduler.schedule(Priority.direct(40), Duration.ofHours(1), () -> {}));
    }
    try {
      assertThat(standIns).hasSizeBetween(200, 500);
      for (String report : List.of("/report", "/%72eport", "/report;a=b")) {
        HttpResponse<String> refused = customer.send(report).join();
        assertThat(refused.statusCode()).as(report).isEqualTo(503);
        assertThat(refused.headers().firstValue("Retry-After")).contains("1");
      }
      assertThat(customer.status("/price/1")).isEqualTo(200);
      assertThat(customer.status("/actuator/health")).isEqualTo(200);
      Customer.until(
          () -> customer.meters().contains("duppy_band_refused_total{ranks=\"40-49\"} 3.0"));
      assertThat(customer.meters())
          .contains("duppy_tasks{", "duppy_lateness_max_seconds{", "duppy_slots_used ");
    } finally {
      standIns.forEach(Handle::cancel);
    }
    assertThat(customer.status("/report")).isEqualTo(200);
  }

  @Test
  void theMostUrgentWaiterGetsTheNextConnection() throws Exception {
    DataSource pool = shop.getBean(DataSource.class);
    List<Connection> held = new ArrayList<>();
    List<Integer> served = new ArrayList<>();
    List<FutureTask<Boolean>> waiters = new ArrayList<>();
    try {
      while (held.size() < ShopApplication.CONNECTIONS) {
        held.add(pool.getConnection());
      }
      for (int rank : List.of(41, 40, 10)) {
        FutureTask<Boolean> waiter =
            new FutureTask<>(() -> {
              try (Connection _ = pool.getConnection()) {
                return served.add(rank);
              }
            });
        waiters.add(waiter);
        scheduler.threadFactory(Priority.direct(rank)).newThread(waiter).start();
        Customer.until(() -> waitingForPermits() == waiters.size());
      }

      held.getFirst().close();
      for (FutureTask<Boolean> waiter : waiters) {
        waiter.get();
      }
    } finally {
      for (Connection connection : held) {
        connection.close();
      }
    }

    assertThat(served).containsExactly(10, 40, 41);
  }

  @ParameterizedTest
  @CsvSource({"10, 10", "40, 41"})
  void onlyAReportMovesDownAndOnlyOnceAfterItsQueries(int rank, int afterwards) throws Exception {
    DataSource pool = shop.getBean(DataSource.class);
    FutureTask<List<Integer>> request =
        new FutureTask<>(() -> {
          List<Integer> ranks = new ArrayList<>();
          for (int i = 0; i < 2; i++) {
            try (Connection _ = pool.getConnection()) {
              ranks.add(scheduler.currentPriority().orElseThrow().rank());
            }
          }
          ranks.add(scheduler.currentPriority().orElseThrow().rank());
          return ranks;
        });
    scheduler.threadFactory(Priority.direct(rank)).newThread(request).start();

    assertThat(request.get()).containsExactly(rank, afterwards, afterwards);
  }

  private static long waitingForPermits() {
    return Pattern.compile("a permit").matcher(scheduler.dump()).results().count();
  }

  @Test
  void onlyItsConfigurationKnowsOfDuppy() throws Exception {
    List<String> knowing = new ArrayList<>();
    try (Stream<Path> sources = Files.list(Path.of("src/main/java/duppy/web/shop"))) {
      for (Path source : sources.toList()) {
        if (Files.readString(source).contains("import duppy.")) {
          knowing.add(source.getFileName().toString());
        }
      }
    }

    assertThat(knowing).containsExactly("DuppyConfiguration.java");
  }
}
