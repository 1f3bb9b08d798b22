package duppy.web.shop;

import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.Scheduler;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.tomcat.TomcatWebServer;
import org.springframework.boot.web.server.context.WebServerApplicationContext;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.ConfigurableApplicationContext;

/** The same shop without Duppy, which is what the benchmark compares it with. */
class OtherThreadsTest {
  @ParameterizedTest
  @CsvSource({"VIRTUAL, true, 1", "PLATFORM, false, 0"})
  void everyRouteAnswersOnTheThreadsThatWereAskedFor(
      Options.Threads threads, boolean isVirtual, int semaphore) throws Exception {
    Options options = new Options(0, threads, DatabaseUrl.embedded(), Duration.ZERO, semaphore);
    try (ConfigurableApplicationContext shop = ShopApplication.start(options)) {
      var server = (TomcatWebServer) ((WebServerApplicationContext) shop).getWebServer();
      Executor requests = server.getTomcat().getConnector().getProtocolHandler().getExecutor();

      new Customer(server.getPort()).checkEveryRoute();
      assertThat(CompletableFuture.supplyAsync(Thread::currentThread, requests).join().isVirtual())
          .isEqualTo(isVirtual);
      assertThat(shop.getBeanNamesForType(Scheduler.class)).isEmpty();
      if (semaphore > 0) {
        checkThatOnlyReportsWaitFor(semaphoreOf(shop), new Customer(server.getPort()));
      }
    }
  }

  private static Semaphore semaphoreOf(ConfigurableApplicationContext shop) {
    var registration = (FilterRegistrationBean<?>) shop.getBean("reportSemaphore");
    return ((SemaphoreFilter) registration.getFilter()).running();
  }

  private static void checkThatOnlyReportsWaitFor(Semaphore semaphore, Customer customer)
      throws Exception {
    semaphore.acquire();
    var reports =
        Stream.of("", "/catalogue", "/forecast", "/stocktake")
            .map(route -> customer.send("/report" + route))
            .toList();
    Customer.until(() -> semaphore.getQueueLength() == reports.size());
    assertThat(customer.status("/price/1")).isEqualTo(200);

    semaphore.release();
    assertThat(reports).map(report -> report.join().statusCode()).containsOnly(200);
  }
}
