package duppy.servlet.recipes;

import duppy.api.Priority;
import duppy.api.Scheduler;
import jakarta.servlet.Filter;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.logging.Logger;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.test.web.servlet.MockMvc;
import org.springframework.test.web.servlet.ResultActions;
import org.springframework.test.web.servlet.setup.MockMvcBuilders;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.WebApplicationContext;
import org.springframework.web.context.request.async.DeferredResult;
import org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody;

/** A Spring Boot application on loopback, whose routes answer with their priorities. */
final class Shop implements AutoCloseable {
  /** Held, since the JDK forgets the settings of a logger that nobody holds. */
  private static final List<Logger> LOGS =
      List.of(Logger.getLogger("org.apache"), Logger.getLogger("org.springframework"));

  final ConfigurableApplicationContext context;
  final Scheduler<?> scheduler;
  final Routes routes;
  final HttpClient client = HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build();

  Shop(List<Class<?>> beans, String... properties) {
    LOGS.forEach(log -> log.setUseParentHandlers(false));
    context =
        new SpringApplicationBuilder(Routes.class)
            .sources(beans.toArray(Class<?>[]::new))
            .properties("server.port=0", "server.address=127.0.0.1", "spring.main.banner-mode=off")
            .properties("spring.main.log-startup-info=false", "server.shutdown=immediate")
            .properties(properties)
            .run();
    scheduler = context.getBean(Scheduler.class);
    routes = context.getBean(Routes.class);
  }

  HttpRequest.Builder request(String path) {
    String port = context.getEnvironment().getProperty("local.server.port");
    return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path));
  }

  /** Returns the status and the body. */
  String get(String path) throws IOException, InterruptedException {
    HttpResponse<String> response = client.send(request(path).build(), BodyHandlers.ofString());
    return response.statusCode() + " " + response.body();
  }

  MockMvc mockMvc() {
    return MockMvcBuilders.webAppContextSetup((WebApplicationContext) context)
        .addFilters(context.getBean("priorities", Filter.class))
        .build();
  }

  static String bodyOf(ResultActions performed) throws IOException {
    return performed.andReturn().getResponse().getContentAsString();
  }

  @Override
  public void close() {
    client.shutdownNow();
    context.close();
  }

  @RestController
  @EnableAutoConfiguration
  static class Routes {
    final BlockingQueue<DeferredResult<String>> deferred = new LinkedBlockingQueue<>();

    private final Scheduler<Priority> scheduler;

    Routes(Scheduler<Priority> scheduler) {
      this.scheduler = scheduler;
    }

    @GetMapping({"/price", "/report", "/reporter"})
    String priority() {
      return scheduler.currentPriority().map(Priority::toString).orElse("none");
    }

    @GetMapping({"/price/callable", "/report/callable"})
    Callable<String> callable() {
      return this::priority;
    }

    @GetMapping("/report/streamed")
    StreamingResponseBody streamed() {
      return out -> out.write(priority().getBytes(StandardCharsets.US_ASCII));
    }

    @GetMapping("/report/deferred")
    DeferredResult<String> deferred() {
      DeferredResult<String> result = new DeferredResult<>();
      deferred.add(result);
      return result;
    }

    @GetMapping("/report/broken")
    String broken() {
      throw new IllegalStateException("On purpose.");
    }
  }
}
