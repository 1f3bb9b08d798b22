package duppy.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import duppy.api.Band;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.servlet.PriorityFilter;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import java.lang.management.ManagementFactory;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import jdk.management.VirtualThreadSchedulerMXBean;
import org.apache.catalina.connector.Connector;
import org.apache.coyote.http2.Http2Protocol;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.MDC;
import org.springframework.boot.jetty.JettyServerCustomizer;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.boot.tomcat.TomcatConnectorCustomizer;
import org.springframework.boot.tomcat.TomcatWebServer;
import org.springframework.boot.tomcat.servlet.TomcatServletWebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.boot.web.server.context.WebServerApplicationContext;
import org.springframework.boot.web.servlet.FilterRegistration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.core.task.TaskDecorator;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.servlet.config.annotation.AsyncSupportConfigurer;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/** The application's own settings and beans hold. */
@ExtendWith(OutputCaptureExtension.class)
class SettingsTest {
  private static Connector connectorOf(Service service) {
    var server = ((WebServerApplicationContext) service.context).getWebServer();
    return ((TomcatWebServer) server).getTomcat().getConnector();
  }

  @Configuration(proxyBeanMethods = false)
  static class OwnStreams {
    @Bean
    TomcatConnectorCustomizer streams() {
      return connector ->
          ((Http2Protocol) connector.findUpgradeProtocols()[0]).setMaxConcurrentStreamExecution(7);
    }
  }

  @Test
  void queuesAndThreadLimitsKeepTheirValuesAndPathsFollowTheServlet() throws Exception {
    try (Service service =
        Service.of(
            List.of(OwnStreams.class),
            "server.http2.enabled=true",
            "server.tomcat.accept-count=100",
            "server.tomcat.threads.max=3",
            "spring.task.execution.pool.core-size=3",
            "server.servlet.context-path=/app",
            "spring.mvc.servlet.path=/api",
            "duppy.tiers.bulk.paths=/export/*, /api/export/live/**")) {
      Connector connector = connectorOf(service);
      assertThat(connector.getProperty("acceptCount")).isEqualTo(100);
      assertThat(
              ((Http2Protocol) connector.findUpgradeProtocols()[0])
                  .getMaxConcurrentStreamExecution())
          .isEqualTo(7);
      assertThat(service.get("/app/api/export/a")).isEqualTo("bulk");
      assertThat(service.get("/app/api/export/live/a")).isEqualTo("bulk");
      assertThat(service.get("/app/api/callable")).isEqualTo("bulk platform");

      CompletableFuture<HttpResponse<String>> third;
      try (var _ = service.hold(2, "/app/api/report?hold=true")) {
        third = service.begin("/app/api/report");
        Service.await(() -> service.tier("bulk").waits().forPermits() == 1);
        assertThat(service.get("/app/api/thread")).isEqualTo("ranked");
        assertThat(third).isNotDone();
        var _ = service.begin("/app/api/plain?hold=true");
        Latch latch = service.context.getBean(Latch.class);
        latch.awaitArrivals(1);
        try {
          var report = service.begin("/app/api/actuator/duppy");
          Service.await(() -> report.isDone() || service.tier("normal").waits().forPermits() > 0);
          assertThat(report).as("Actuator, while all handlers are stuck").isDone();
        } finally {
          latch.release(1);
        }
      }
      assertThat(third.join().body()).isEqualTo("bulk");
    }
  }

  static class FewThreads {
    /** Spring Boot would overwrite what a bean that customizes connectors has set. */
    @Bean
    WebServerFactoryCustomizer<TomcatServletWebServerFactory> onTomcat() {
      return factory ->
          factory.addConnectorCustomizers(connector -> connector.setProperty("maxThreads", "8"));
    }

    @Bean
    JettyServerCustomizer onJetty() {
      return server -> ((QueuedThreadPool) server.getThreadPool()).setMaxThreads(8);
    }
  }

  @ParameterizedTest
  @EnumSource
  void aThreadLimitThatIsSetInCodeHolds(Service.Server server) throws Exception {
    try (Service service = new Service(server, List.of(Routes.class, FewThreads.class))) {
      CompletableFuture<HttpResponse<String>> ninth;
      try (var _ = service.hold(8, "/plain?hold=true")) {
        ninth = service.begin("/plain");
        Service.await(() -> ninth.isDone() || service.tier("normal").waits().forPermits() == 1);
        assertThat(ninth).isNotDone();
      }
      assertThat(ninth.join().body()).isEqualTo("normal");
    }
  }

  @RestController
  static class Computing {
    final AtomicInteger began = new AtomicInteger();
    volatile boolean isOver;

    @GetMapping("/compute")
    void compute() {
      began.incrementAndGet();
      while (!isOver) {
        Thread.onSpinWait();
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"auto", "off"})
  void unmarkedHandlersThatNeverWaitLeaveTheServiceAlive(String rankedThreads) {
    var jdk = ManagementFactory.getPlatformMXBean(VirtualThreadSchedulerMXBean.class);
    int carriers = jdk.getParallelism();
    try (Service service =
        Service.of(List.of(Computing.class), "duppy.ranked-threads=" + rankedThreads)) {
      Computing computing = service.context.getBean(Computing.class);
      try {
        for (int i = 0; i < carriers; i++) {
          var _ = service.begin("/compute");
        }
        Service.await(() -> computing.began.get() == carriers);
        var health =
            Service.request(service.port, "/actuator/health").timeout(Duration.ofSeconds(20));
        assertThat(service.send(health).join().body()).contains("UP");
      } finally {
        computing.isOver = true;
      }
    }
    assertThat(jdk.getParallelism()).isEqualTo(carriers);
  }

  @Order(0)
  static class OwnCallableThreads implements WebMvcConfigurer {
    @Bean
    static Executor own() {
      return Runnable::run;
    }

    @Override
    public void configureAsyncSupport(AsyncSupportConfigurer async) {
      async.setTaskExecutor(new SimpleAsyncTaskExecutor());
    }
  }

  @Test
  void theApplicationsExecutorOfCallablesHoldsWhateverItsOrder() {
    try (Service service = Service.of(List.of(OwnCallableThreads.class))) {
      assertThat(service.get("/callable")).isEqualTo("bulk platform");
    }
  }

  @Test
  void rankedThreadsThatAreRequiredCannotYieldToTheApplicationsExecutor() {
    assertThat(
            Runners.reportOf(
                catchThrowable(() ->
                    Service.of(
                            List.of(ThreeBeans.class),
                            "duppy.ranked-threads=required",
                            "logging.level.org.springframework.boot=off",
                            "logging.level.org.apache=off")
                        .close())))
        .contains("required", "executor of its own");
  }

  @ParameterizedTest
  @EnumSource
  void virtualThreadsThatAreTurnedOffStayOff(Service.Server server, CapturedOutput log) {
    try (Service service =
        new Service(server, List.of(Routes.class), "spring.threads.virtual.enabled=false")) {
      assertThat(service.get("/thread")).isEqualTo("platform");
      assertThat(service.get("/callable")).isEqualTo("bulk platform");
      assertThat(log).containsOnlyOnce("spring.threads.virtual.enabled=false");
    }
  }

  @RestController
  record Traced(Probe probe) {
    @Bean
    static TaskDecorator carryMdc() {
      return task -> {
        String id = MDC.get("id");
        return () -> {
          MDC.put("id", id);
          task.run();
        };
      };
    }

    @Bean
    static Filter trace() {
      return (request, response, chain) -> {
        try (var _ = MDC.putCloseable("id", "7")) {
          chain.doFilter(request, response);
        }
      };
    }

    @Tier("bulk")
    @GetMapping("/traced")
    Callable<String> traced() {
      String inHandler = MDC.get("id");
      return () -> inHandler + " " + MDC.get("id") + " " + probe.thread();
    }
  }

  @ParameterizedTest
  @EnumSource
  void virtualThreadsThatAreTurnedOnAreRankedAndKeepTheirContext(
      Service.Server server, CapturedOutput log) {
    try (Service service =
        new Service(
            server,
            List.of(Routes.class, Traced.class),
            "spring.threads.virtual.enabled=true",
            "spring.main.lazy-initialization=true")) {
      assertThat(service.get("/thread")).isEqualTo("ranked");
      assertThat(service.get("/traced")).isEqualTo("7 7 ranked");
      assertThat(log).containsOnlyOnce("Duppy runs requests on ranked threads.");
    }
  }

  @Test
  void normalTakesLimitsTooThoughThreadsBeginThere() throws Exception {
    try (Service service =
        Service.of(
            List.of(), "duppy.tiers.normal.max-pending=2", "duppy.tiers.normal.max-wait=20s")) {
      var first = service.begin("/plain?hold=true");
      Latch latch = service.context.getBean(Latch.class);
      Service.await(() -> first.isDone() || service.tier("normal").inside() == 1);
      latch.awaitArrivals(1);
      var second = service.begin("/plain?hold=true");
      Service.await(() -> second.isDone() || service.tier("normal").inside() == 2);
      try {
        assertThat(second).isNotDone();
        assertThat(service.call("/plain").statusCode()).isEqualTo(503);
        assertThat(service.get("/actuator/health")).contains("UP");
        assertThat(service.get("/report")).isEqualTo("bulk");
      } finally {
        latch.release(2);
      }
    }
  }

  @Test
  void whenDisabledItLeavesBothPortsAlone() {
    try (Service service =
        new Service(
            Service.Server.TOMCAT,
            List.of(),
            "duppy.enabled=false",
            // The probe has no tiers to tell.
            "spring.main.lazy-initialization=true",
            "management.server.port=0",
            "management.server.address=127.0.0.1")) {
      var health = Service.request(service.port("local.management.port"), "/actuator/health");
      assertThat(service.send(health).join().body()).contains("UP");
      assertThat(connectorOf(service).getProperty("acceptCount")).isEqualTo(100);
    }
  }

  /** The three beans of the first release's manual. */
  @Configuration(proxyBeanMethods = false)
  static class ThreeBeans {
    @Bean(initMethod = "start")
    Scheduler<Priority> scheduler() {
      return Scheduler.standard().band(Band.ranks(40, 49).maxPending(2).minShare(0.05)).build();
    }

    @Bean
    TomcatConnectorCustomizer rankedThreads(Scheduler<Priority> s) {
      var requests = Executors.newThreadPerTaskExecutor(s.threadFactory(Priority.direct(8)));
      return connector -> connector.getProtocolHandler().setExecutor(requests);
    }

    @Bean
    @FilterRegistration(
        order = Ordered.HIGHEST_PRECEDENCE,
        dispatcherTypes = {DispatcherType.REQUEST, DispatcherType.ASYNC, DispatcherType.ERROR})
    Filter priorities(Scheduler<Priority> s) {
      return new PriorityFilter<>(
          s, request -> Priority.direct(request.getServletPath().startsWith("/export") ? 40 : 10));
    }
  }

  @Test
  void theReleasedRecipeWorksBesideTheStarter(CapturedOutput log) throws Exception {
    try (Service service = Service.of(List.of(ThreeBeans.class))) {
      assertThat(service.get("/export/a")).isEqualTo("bulk");
      assertThat(service.get("/report")).isEqualTo("bulk");
      service.awaitIdle();
      try (var _ = service.hold(2, "/export/a?hold=true")) {
        assertThat(service.call("/export/a").body()).isEqualTo("Too busy. Try again shortly.\n");
        assertThat(service.get("/plain")).isEqualTo("normal");
      }
      assertThat(connectorOf(service).getProperty("acceptCount")).isEqualTo(4096);
      assertThat(log).contains("an executor of its own").doesNotContain("Duppy runs requests");
    }
  }
}
