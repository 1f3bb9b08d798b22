package store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.atLeastOnce;
import static org.mockito.Mockito.verify;

import com.zaxxer.hikari.HikariDataSource;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.spring.DuppyEndpoint;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.ClassOrderer;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestClassOrder;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.context.SpringBootTest.WebEnvironment;
import org.springframework.boot.test.web.server.LocalServerPort;
import org.springframework.boot.webmvc.test.autoconfigure.AutoConfigureMockMvc;
import org.springframework.context.annotation.Import;
import org.springframework.context.event.ContextRestartedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.security.test.context.support.WithMockUser;
import org.springframework.test.context.bean.override.mockito.MockitoSpyBean;
import org.springframework.test.web.servlet.assertj.MockMvcTester;
import org.springframework.web.client.RestClient;

/** Each web environment in turn. Spring pauses the first context, and restarts it for the last. */
@TestClassOrder(ClassOrderer.OrderAnnotation.class)
class EnvironmentsTest {
  static class Restarts {
    final AtomicInteger count = new AtomicInteger();

    @EventListener(ContextRestartedEvent.class)
    void note() {
      count.incrementAndGet();
    }
  }

  static long bulk(DuppyEndpoint duppy) {
    return duppy.report().tiers().get("bulk").admitted();
  }

  @SpringBootTest(webEnvironment = WebEnvironment.RANDOM_PORT)
  @Import(Restarts.class)
  abstract static class OnServer {
    @LocalServerPort int port;
    @Autowired DuppyEndpoint duppy;
    @Autowired Restarts restarts;

    @Test
    void servesByTheUsersTierOnTheThreadsThatTheJvmAllows() {
      long before = bulk(duppy);
      assertThat(me("member")).isEqualTo("member");
      assertThat(bulk(duppy)).isEqualTo(before);
      assertThat(me("trial")).isEqualTo("trial");
      assertThat(bulk(duppy)).isEqualTo(before + 1);
      boolean hasFlag = Object.class.getModule().isOpen("java.lang", getClass().getModule());
      assertThat(duppy.report().rankedThreads()).isEqualTo(hasFlag);
    }

    private String me(String user) {
      return RestClient.create("http://127.0.0.1:" + port)
          .get()
          .uri("/me")
          .headers(headers -> headers.setBasicAuth(user, "test"))
          .retrieve()
          .body(String.class);
    }
  }

  @Nested
  @Order(1)
  class RandomPort extends OnServer {}

  @Nested
  @Order(2)
  @SpringBootTest
  @AutoConfigureMockMvc
  class Mock {
    @Autowired MockMvcTester mvc;
    @Autowired DuppyEndpoint duppy;

    @Test
    @WithMockUser(username = "guest", roles = "TRIAL")
    void mockMvcPassesTheGates() {
      long before = bulk(duppy);
      assertThat(mvc.get().uri("/me")).hasBodyTextEqualTo("guest");
      assertThat(mvc.get().uri("/export/count")).hasStatusOk();
      assertThat(bulk(duppy)).isEqualTo(before + 2);
    }
  }

  @Nested
  @Order(3)
  @SpringBootTest(webEnvironment = WebEnvironment.NONE)
  class NoWeb {
    @Autowired Stock stock;
    @Autowired Items items;
    @MockitoSpyBean HikariDataSource pool;
    @Autowired Scheduler<Priority> scheduler;

    @Test
    void jobsAndRepositoriesPassTheGates() throws SQLException {
      long id = stock.restock().join();
      assertThat(items.countByIdGreaterThan(id - 1)).isEqualTo(1);
      assertThat(scheduler.snapshot().gates().getLast().admitted()).isEqualTo(2);
      assertThat(pool.getHikariPoolMXBean().getTotalConnections()).isPositive();
      verify(pool, atLeastOnce()).getConnection();
    }
  }

  @Nested
  @Order(4)
  @SpringBootTest(webEnvironment = WebEnvironment.DEFINED_PORT, properties = "server.port=0")
  class DefinedPort extends OnServer {}

  @Nested
  @Order(5)
  class Restarted extends OnServer {
    @Test
    void wasPaused() {
      assertThat(restarts.count).hasPositiveValue();
    }
  }
}
