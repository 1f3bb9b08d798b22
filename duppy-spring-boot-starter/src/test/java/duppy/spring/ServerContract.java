package duppy.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.Snapshot.FlowCount;
import duppy.api.sync.Gate;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.observation.ObservationRegistry;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.web.servlet.ServletRegistrationBean;
import org.springframework.boot.webmvc.error.ErrorController;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.http.ResponseEntity;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.util.StringUtils;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import org.springframework.web.context.request.async.DeferredResult;
import org.springframework.web.servlet.config.annotation.ViewControllerRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;
import org.springframework.web.servlet.function.RouterFunction;
import org.springframework.web.servlet.function.RouterFunctions;
import org.springframework.web.servlet.function.ServerResponse;
import org.springframework.web.servlet.mvc.method.annotation.SseEmitter;

/** What holds on each server and each kind of thread. Bulk has room for two requests. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class ServerContract {
  Service service;

  abstract Service.Server server();

  abstract String threads();

  /** Beans of that server alone. */
  abstract Class<?> serverBeans();

  @Configuration(proxyBeanMethods = false)
  static class Beans implements WebMvcConfigurer {
    @Bean
    TierResolver plans() {
      return request -> request.getHeader("Plan");
    }

    @Bean
    TenantResolver tenants() {
      return request -> request.getHeader("Tenant");
    }

    @Bean
    HealthIndicator where(Probe probe) {
      return () -> Health.up().withDetail("at", probe.tier() + " " + probe.thread()).build();
    }

    @Bean
    RouterFunction<ServerResponse> functional(Probe probe) {
      return RouterFunctions.route()
          .GET("/functional/{id}", _ -> ServerResponse.ok().body(probe.tier()))
          .build();
    }

    @Bean
    @SuppressWarnings("serial")
    ServletRegistrationBean<HttpServlet> legacy(Probe probe) {
      return new ServletRegistrationBean<>(
          new HttpServlet() {
            @Override
            protected void doGet(HttpServletRequest request, HttpServletResponse response)
                throws IOException {
              response.getWriter().print(probe.tier());
            }
          },
          "/legacy/*");
    }

    @Bean
    Filter wrapping() {
      return (request, response, chain) ->
          chain.doFilter(new OwnRequest((HttpServletRequest) request), response);
    }

    @Override
    public void addViewControllers(ViewControllerRegistry views) {
      views.addViewController("/alias").setViewName("forward:/report");
    }
  }

  static final class OwnRequest extends HttpServletRequestWrapper {
    OwnRequest(HttpServletRequest request) {
      super(request);
    }
  }

  @RestController
  @Tier("batch")
  record MarkedClass(Probe probe) {
    @GetMapping("/class")
    String ofClass() {
      return helper();
    }

    @Tier("normal")
    @GetMapping("/class/cast")
    String cast(HttpServletRequest request) {
      return helper() + " " + (request instanceof OwnRequest);
    }

    public String helper() {
      return probe.tier();
    }
  }

  @RestController
  record ErrorPage(Probe probe) implements ErrorController {
    @GetMapping("/error")
    String error() {
      return "error at " + probe.tier();
    }
  }

  @RestControllerAdvice
  static class CatchAll {
    @ExceptionHandler
    ResponseEntity<String> any(Exception failure) {
      return ResponseEntity.internalServerError().body(failure.toString());
    }
  }

  @RestController
  static class OwnRefusal {
    @Tier("bulk")
    @GetMapping("/own")
    String own() {
      return "served";
    }

    @ExceptionHandler
    ResponseEntity<String> tooBusy(Gate.Refused refused) {
      return ResponseEntity.status(429)
          .header("Retry-After", "7")
          .body("busy: " + refused.reason());
    }
  }

  /** One user's request completes another's, as in a chat. */
  @RestController
  record Chat(Probe probe, BlockingQueue<Listener> listeners) {
    record Listener(AsyncContext context, Thread thread) {}

    private static final ThreadLocal<String> USER = new InheritableThreadLocal<>();

    @Autowired
    Chat(Probe probe) {
      this(probe, new LinkedBlockingQueue<>());
    }

    @GetMapping("/listen")
    void listen(HttpServletRequest request, HttpServletResponse response) {
      listeners.add(new Listener(request.startAsync(request, response), Thread.currentThread()));
    }

    @GetMapping("/say")
    String say(@RequestParam String user) throws InterruptedException {
      Listener listener = listeners.take();
      // Or that thread would do the next dispatch too.
      listener.thread.join();
      USER.set(user);
      try {
        listener.context.dispatch("/user");
        return "said";
      } finally {
        USER.remove();
      }
    }

    @GetMapping("/user")
    String user() {
      return USER.get() + " " + probe.thread();
    }
  }

  @EnableAsync
  static class Printer {
    @Autowired Probe probe;

    @Async
    @Tier("bulk")
    CompletableFuture<String> print() {
      return CompletableFuture.completedFuture(probe.tier() + " " + probe.thread());
    }
  }

  @RestController
  record Printing(Printer printer) {
    @GetMapping({"/print", "/export/print"})
    String print() {
      return printer.print().join();
    }
  }

  @RestController
  record Later(Probe probe, ObservationRegistry observations, BlockingQueue<Runnable> endings) {
    @Autowired
    Later(Probe probe, ObservationRegistry observations) {
      this(probe, observations, new LinkedBlockingQueue<>());
    }

    @Tier("bulk")
    @GetMapping("/deferred")
    DeferredResult<String> deferred() {
      DeferredResult<String> result = new DeferredResult<>();
      endings.add(() -> result.setResult("done"));
      return result;
    }

    @Tier("bulk")
    @GetMapping("/events")
    SseEmitter events() throws IOException {
      SseEmitter events = new SseEmitter();
      events.send("done");
      endings.add(events::complete);
      return events;
    }

    /** A tracer's span lives in the observation, and is current for as long as that is. */
    @Tier("bulk")
    @GetMapping("/observed")
    String observed() {
      return observations.getCurrentObservation().getContext().getName() + " " + probe.tier();
    }
  }

  @BeforeAll
  void start() {
    service =
        new Service(
            server(),
            List.of(
                Routes.class,
                Beans.class,
                MarkedClass.class,
                ErrorPage.class,
                CatchAll.class,
                OwnRefusal.class,
                Chat.class,
                Printer.class,
                Printing.class,
                Later.class,
                serverBeans()),
            "duppy.ranked-threads=" + (threads().equals("ranked") ? "auto" : "off"),
            "duppy.tiers.bulk.max-pending=2",
            "duppy.tiers.bulk.paths=/export/**, /functional/*, /legacy/heavy/**, /*.txt, /actuator/health",
            "duppy.tiers.batch.rank=50",
            "duppy.tiers.batch.paths=/export/live/**",
            "server.http2.enabled=true",
            "management.server.port=0",
            "management.server.address=127.0.0.1",
            "management.endpoint.health.show-details=always",
            "management.endpoint.health.group.up.include=where",
            "management.endpoint.health.group.up.additional-path=server:/up");
  }

  @AfterEach
  void noRequestStaysCounted() {
    service.awaitIdle();
  }

  @AfterAll
  void stop() {
    service.close();
  }

  @ParameterizedTest
  @CsvSource({
    "/plain, normal",
    "/report, bulk",
    "/class, batch",
    "/class/cast, normal true",
    "/export/a, bulk",
    "/%65xport/a, bulk",
    "/export;x=1/a, bulk",
    "/export/live/a, batch",
    "/export/marked, critical",
    "/functional/7, bulk",
    "/legacy/light, normal",
    "/legacy/heavy/a, bulk",
    "/alias, bulk",
    "/forward?to=/report, bulk",
    "/forward?to=/export/marked, normal",
    "/include, bulk normal"
  })
  void aRequestGetsTheTierOfItsAnnotationOrElseOfItsPath(String path, String tier) {
    assertThat(service.get(path)).isEqualTo(tier);
  }

  @Test
  void aResolverGoesBeforeTheAnnotation() {
    assertThat(service.get("/report", "Plan", "Normal")).isEqualTo("normal");
    assertThat(service.call("/report", "Plan", "gold").body())
        .contains("\"gold\"", "[critical, normal, bulk, batch]");
  }

  @ParameterizedTest
  @CsvSource({
    "/plain, BULK, bulk",
    "/plain, critical, normal",
    "/report, normal, bulk",
    "/report, batch, batch",
    "/plain, <b>%s;=?, normal",
    "/plain, '', normal"
  })
  void theHeaderOnlyMakesARequestLessUrgent(String path, String header, String tier) {
    assertThat(service.get(path, "Duppy-Tier", header)).isEqualTo(tier);
  }

  @Test
  void aRequestEntersOnce() {
    long bulk = service.tier("bulk").admitted();
    long normal = service.tier("normal").admitted();
    for (String path :
        List.of("/report", "/callable", "/stream", "/alias", "/fail", "/hello.txt")) {
      var _ = service.call(path);
      service.awaitIdle();
    }
    assertThat(service.tier("bulk").admitted() - bulk).isEqualTo(6);
    assertThat(service.tier("normal").admitted()).isEqualTo(normal);
  }

  @Test
  void requestsAndTheirCallablesRunOnTheStartersThreads() {
    assertThat(service.get("/thread")).isEqualTo(threads());
    assertThat(service.get("/callable")).isEqualTo("bulk " + threads());
    assertThat(service.get("/stream")).isEqualTo("bulk " + threads());
  }

  @Test
  void aRequestInheritsNoThreadLocalFromAnother() {
    var heard = service.begin("/listen");
    assertThat(service.get("/say?user=speaker")).isEqualTo("said");
    assertThat(heard.join().body()).isEqualTo("null " + threads());
  }

  @Test
  void anErrorPageKeepsTheRankOfARankedThread() {
    HttpResponse<String> response = service.call("/fail");
    assertThat(response.statusCode()).isEqualTo(418);
    assertThat(response.body())
        .isEqualTo(threads().equals("ranked") ? "error at bulk" : "error at none");
  }

  @Test
  void healthIsCriticalOnEitherPortWhateverTheRulesSay() {
    var management =
        Service.request(service.port("local.management.port"), "/actuator/health", "Plan", "bulk");
    assertThat(service.send(management).join().body()).contains("critical " + threads());
    long before = service.tier("critical").admitted();
    assertThat(service.get("/up", "Plan", "bulk")).contains("UP");
    assertThat(service.tier("critical").admitted()).isEqualTo(before + 1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"/report", "/alias", "/functional/7", "/legacy/heavy/a", "/hello.txt"})
  void aRefusalIsAProblemDetailEvenBesideAHandlerOfAllExceptions(String path) throws Exception {
    try (var _ = service.hold(2, "/report?hold=true", "Tenant", "a")) {
      HttpResponse<String> refusal = service.call(path, "Tenant", "a");
      assertThat(refusal.statusCode()).isEqualTo(503);
      assertThat(refusal.headers().allValues("Retry-After")).containsExactly("1");
      assertThat(refusal.headers().firstValue("Content-Type").orElseThrow())
          .startsWith("application/problem+json");
      assertThat(refusal.body()).contains("\"status\":503", "\"reason\":\"FULL\"");
      assertThat(service.get("/plain")).isEqualTo("normal");
    }
  }

  @Test
  void aRefusalHasCorsHeadersAndIsMeasured() throws Exception {
    String origin = "https://shop.example";
    try (var _ = service.hold(2, "/report?hold=true")) {
      HttpResponse<String> refusal = service.call("/report", "Origin", origin);
      assertThat(refusal.statusCode()).isEqualTo(503);
      assertThat(refusal.headers().allValues("Access-Control-Allow-Origin"))
          .containsExactly(origin);
      var preflight =
          Service.request(
              service.port,
              "/report",
              "Origin",
              origin,
              "Access-Control-Request-Method",
              "GET",
              "Plan",
              "bulk");
      assertThat(
              service
                  .send(preflight.method("OPTIONS", BodyPublishers.noBody()))
                  .join()
                  .statusCode())
          .isEqualTo(200);
    }
    MeterRegistry meters = service.context.getBean(MeterRegistry.class);
    Service.await(() ->
        meters.find("http.server.requests").tags("uri", "/report", "status", "503").timer()
            != null);
    Service.await(() ->
        meters
                .get("duppy.gate.refused")
                .tags("tier", "bulk", "reason", "full")
                .functionCounter()
                .count()
            > 0);
  }

  @Test
  void anExceptionHandlerReplacesTheRefusal() throws Exception {
    try (var _ = service.hold(2, "/report?hold=true", "Tenant", "a")) {
      HttpResponse<String> refusal = service.call("/own", "Tenant", "a");
      assertThat(refusal.statusCode() + " " + refusal.body()).isEqualTo("429 busy: FULL");
      assertThat(refusal.headers().allValues("Retry-After")).containsExactly("7");
    }
  }

  @Test
  void aCallableCountsUntilItIsComplete() throws Exception {
    try (var _ = service.hold(2, "/callable?hold=true")) {
      assertThat(service.call("/callable").statusCode()).isEqualTo(503);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"/deferred", "/events"})
  void anAnswerThatAnotherThreadGivesCountsUntilItIsComplete(String path) throws Exception {
    var answer = service.begin(path);
    Runnable ending = service.context.getBean(Later.class).endings.take();
    assertThat(service.get("/plain")).isEqualTo("normal");
    assertThat(service.tier("bulk").inside()).isOne();
    ending.run();
    assertThat(answer.join().body()).contains("done");
  }

  @Test
  void aHandlerIsInsideTheObservationOfItsRequest() {
    assertThat(service.get("/observed")).isEqualTo("http.server.requests bulk");
  }

  @Test
  void aRequestInItsFullTierDoesNotKeepOutItsOwnJob() throws Exception {
    try (var _ = service.hold(1, "/report?hold=true")) {
      var answer = service.begin("/export/print");
      Service.await(() -> answer.isDone() || waitsInFullBulk());
      assertThat(answer).isDone();
      assertThat(answer.join().body()).isEqualTo("bulk platform");
    }
  }

  @Test
  void aRequestsJobWaitsForRoomInAnotherTier() throws Exception {
    CompletableFuture<HttpResponse<String>> answer;
    try (var _ = service.hold(2, "/report?hold=true")) {
      answer = service.begin("/print");
      Service.await(() -> answer.isDone() || waitsInFullBulk());
      assertThat(answer).isNotDone();
    }
    assertThat(answer.join().body()).isEqualTo("bulk platform");
  }

  private boolean waitsInFullBulk() {
    DuppyEndpoint.TierReport bulk = service.tier("bulk");
    return bulk.inside() == 2 && bulk.waits().atGate() == 1;
  }

  @Test
  void theEndpointShowsLimitsAndFlowsAndCannotBeWritten() throws Exception {
    var endpoint = Service.request(service.port("local.management.port"), "/actuator/duppy");
    try (var _ = service.hold(2, "/export/a?hold=true")) {
      assertThat(service.send(endpoint).join().body())
          .contains(
              "\"rankedThreads\":" + threads().equals("ranked"),
              "\"maxPending\":2",
              "\"maxWaitMillis\":10000.0")
          .contains("\"inside\":2", "\"name\":\"GET /export/{name}\"", "\"waitedTooLong\":0");
    }
    try (var _ = service.hold(1, "/plain?hold=true", "Tenant", "acme")) {
      assertThat(service.tier("normal").heaviestFlows()).contains(new FlowCount("acme", 1, 0));
    }
    assertThat(service.send(endpoint.POST(BodyPublishers.noBody())).join().statusCode())
        .isNotIn(200, 204);
  }

  @Test
  void uploadsThatSendNothingKeepNobodyOut() throws IOException {
    try (Socket first = silent("/import", "text/plain");
        Socket second = silent("/import", "text/plain");
        var _ = silent("/file", "multipart/form-data; boundary=b")) {
      Service.await(() -> service.tier("bulk").inside() == 2);
      // A reader counts as silent only once it has blocked, which nothing announces.
      var upload =
          Service.request(service.port, "/import", "Content-Type", "text/plain")
              .POST(BodyPublishers.ofString("rows"));
      Service.await(() -> service.send(upload).join().body().equals("bulk rows"));
      Service.await(() -> service.tier("bulk").inside() == 1);
      for (Socket late : List.of(first, second)) {
        late.getOutputStream().write("late".getBytes(UTF_8));
      }
      for (Socket late : List.of(first, second)) {
        assertThat(new String(late.getInputStream().readAllBytes(), UTF_8)).contains("bulk late");
      }
    }
  }

  @Test
  void aBodyThatComesAfterItsPlaceWasTakenIsRefused() throws Exception {
    Latch latch = service.context.getBean(Latch.class);
    try (Socket late = silent("/json", "application/json");
        var _ = service.hold(1, "/report?hold=true", "Tenant", "POST /json")) {
      Service.await(() -> service.tier("bulk").inside() == 2);
      Service.await(() -> service.call("/report", "Tenant", "POST /json").statusCode() == 200);
      Service.await(() -> service.tier("bulk").inside() == 1);
      var _ = service.begin("/report?hold=true", "Tenant", "POST /json");
      latch.awaitArrivals(1);
      late.getOutputStream().write("[12]".getBytes(UTF_8));
      String answer = new String(late.getInputStream().readAllBytes(), UTF_8);
      latch.release(1);
      assertThat(answer)
          .startsWith("HTTP/1.1 503")
          .contains("Retry-After: 1", "\"reason\":\"FULL\"");
    }
  }

  @Test
  void aMultipartUploadIsServedInItsTier() {
    String body =
        "--b\r\nContent-Disposition: form-data; name=\"file\"; filename=\"a\"\r\n\r\nabc\r\n--b--\r\n";
    var upload =
        Service.request(service.port, "/file", "Content-Type", "multipart/form-data; boundary=b");
    assertThat(service.send(upload.POST(BodyPublishers.ofString(body))).join().body())
        .isEqualTo("bulk 3");
  }

  @Test
  void pipelinedRequestsAllGetTheStartersThreads() throws IOException {
    String request = "GET /thread HTTP/1.1\r\nHost: a\r\n";
    try (Socket socket =
        connect(
            ("GET /callable HTTP/1.1\r\nHost: a\r\n\r\n" + request + "\r\n").repeat(20)
                + request
                + "Connection: close\r\n\r\n")) {
      String answers = new String(socket.getInputStream().readAllBytes(), UTF_8);
      assertThat(StringUtils.countOccurrencesOf(answers, threads())).isEqualTo(41);
    }
  }

  @Test
  void anUrgentStreamPassesSixtySlowOnesOnItsConnection() throws Exception {
    Latch latch = service.context.getBean(Latch.class);
    try (HttpClient http2 = HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build()) {
      HttpRequest urgent = Service.request(service.port, "/plain").build();
      assertThat(http2.send(urgent, BodyHandlers.ofString()).version())
          .isEqualTo(HttpClient.Version.HTTP_2);
      HttpRequest slow = Service.request(service.port, "/export/live/a?hold=true").build();
      var answers =
          IntStream.range(0, 60)
              .mapToObj(_ -> http2.sendAsync(slow, BodyHandlers.ofString()))
              .toList();
      latch.awaitArrivals(60);
      assertThat(http2.send(urgent, BodyHandlers.ofString()).body()).isEqualTo("normal");
      latch.release(60);
      answers.forEach(answer -> assertThat(answer.join().body()).isEqualTo("batch"));
    }
  }

  @Test
  void aPausedContextServesAgain() {
    service.context.pause();
    service.context.restart();
    assertThat(service.get("/report")).isEqualTo("bulk");
    assertThat(service.get("/thread")).isEqualTo(threads());
  }

  private Socket silent(String path, String type) throws IOException {
    return connect(
        "POST "
            + path
            + " HTTP/1.1\r\nHost: a\r\nConnection: close\r\nContent-Type: "
            + type
            + "\r\nContent-Length: 4\r\n\r\n");
  }

  private Socket connect(String text) throws IOException {
    Socket socket = new Socket(InetAddress.ofLiteral("127.0.0.1"), service.port);
    socket.getOutputStream().write(text.getBytes(UTF_8));
    return socket;
  }
}
