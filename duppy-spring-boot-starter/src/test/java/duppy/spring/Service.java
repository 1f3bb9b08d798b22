package duppy.spring;

import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.Scheduler;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;

/** A running application on loopback, and a client of it. */
final class Service implements AutoCloseable {
  enum Server {
    TOMCAT("jetty", "Jetty"),
    JETTY("tomcat", "Tomcat");

    /** Both are on the class path. */
    private final String exclusions;

    Server(String other, String otherName) {
      String root = "org.springframework.boot." + other + ".";
      exclusions =
          "%sautoconfigure.servlet.%sServletWebServerAutoConfiguration,%sautoconfigure.actuate.web.server.%sServletManagementContextAutoConfiguration"
              .formatted(root, otherName, root, otherName);
    }
  }

  final ConfigurableApplicationContext context;
  final int port;
  private final HttpClient client =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .proxy(HttpClient.Builder.NO_PROXY)
          .build();

  Service(Server server, List<Class<?>> beans, String... properties) {
    context =
        new SpringApplicationBuilder(Base.class)
            .sources(beans.toArray(Class<?>[]::new))
            .registerShutdownHook(false)
            .logStartupInfo(false)
            .properties(
                "server.address=127.0.0.1",
                "server.port=0",
                "spring.main.banner-mode=off",
                "logging.level.root=warn",
                "logging.level.duppy=info",
                // It takes the threads of a pool that a health check has started for a leak.
                "logging.level.org.apache.catalina.loader=error",
                "management.endpoints.web.exposure.include=health,duppy",
                "spring.autoconfigure.exclude=" + server.exclusions)
            .properties(properties)
            .run();
    port = port("local.server.port");
  }

  /** The routes of {@link Routes} on Tomcat, and more beans. */
  static Service of(List<Class<?>> beans, String... properties) {
    return new Service(
        Server.TOMCAT, Stream.concat(Stream.of(Routes.class), beans.stream()).toList(), properties);
  }

  @Configuration(proxyBeanMethods = false)
  @EnableAutoConfiguration
  @Import({Probe.class, Latch.class})
  static class Base {}

  int port(String property) {
    return context.getEnvironment().getRequiredProperty(property, Integer.class);
  }

  static HttpRequest.Builder request(int port, String path, String... headers) {
    var request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path));
    return headers.length == 0 ? request : request.headers(headers);
  }

  CompletableFuture<HttpResponse<String>> send(HttpRequest.Builder request) {
    return client.sendAsync(request.build(), BodyHandlers.ofString());
  }

  CompletableFuture<HttpResponse<String>> begin(String path, String... headers) {
    return send(request(port, path, headers));
  }

  HttpResponse<String> call(String path, String... headers) {
    return begin(path, headers).join();
  }

  /** Returns the body of an answer that must be 200. */
  String get(String path, String... headers) {
    HttpResponse<String> response = call(path, headers);
    assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
    return response.body();
  }

  /** Sends requests that stay in their handlers until this is closed, and must then end well. */
  AutoCloseable hold(int count, String path, String... headers) throws InterruptedException {
    Latch latch = context.getBean(Latch.class);
    var answers = IntStream.range(0, count).mapToObj(_ -> begin(path, headers)).toList();
    latch.awaitArrivals(count);
    return () -> {
      latch.release(count);
      answers.forEach(answer -> assertThat(answer.join().statusCode()).isEqualTo(200));
      awaitIdle();
    };
  }

  DuppyEndpoint.TierReport tier(String name) {
    return context.getBean(DuppyEndpoint.class).report().tiers().get(name);
  }

  /** A client may have its answer before the request has left its gate. */
  void awaitIdle() {
    Scheduler<?> scheduler = context.getBean(Tiers.class).scheduler;
    await(() -> scheduler.snapshot().gates().stream().allMatch(gate -> gate.inside() == 0));
  }

  /** Waits for a state that nothing announces. The test's timeout ends a wait that is in vain. */
  static void await(BooleanSupplier condition) {
    while (!condition.getAsBoolean()) {
      assertThat(Thread.currentThread().isInterrupted()).as("timed out").isFalse();
      LockSupport.parkNanos(500_000);
    }
  }

  @Override
  public void close() {
    client.shutdownNow();
    context.close();
  }
}
