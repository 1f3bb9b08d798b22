package duppy.servlet;

import static jakarta.servlet.DispatcherType.ASYNC;
import static jakarta.servlet.DispatcherType.ERROR;
import static jakarta.servlet.DispatcherType.REQUEST;
import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.Band;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.servlet.Container.Threads;
import duppy.servlet.recipes.FilterRecipe;
import jakarta.servlet.Filter;
import jakarta.servlet.MultipartConfigElement;
import jakarta.servlet.ServletContainerInitializer;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpClient.Version;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.logging.Logger;

/** An {@link Application} behind the filter, which reads each request's rank from a header. */
final class Site implements AutoCloseable {
  /** Held, since the JDK forgets the settings of a logger that nobody holds. */
  private static final Logger TOMCAT_LOG = Logger.getLogger("org.apache");

  final Scheduler<Priority> scheduler;
  final Application application;

  // To be changed before the start.
  Threads threads = Threads.RECIPE;
  Version version = Version.HTTP_1_1;
  Function<PriorityFilter<Priority>, Filter> options = filter -> filter;
  ServletContainerInitializer first = (_, _) -> {};

  private final Container container;
  private final Path folder;
  private HttpClient client;
  private Container.Running server;

  /** It has one worker, so that a {@link Spinner} leaves no place. */
  Site(Container container, Path folder, Band band) {
    this.container = container;
    this.folder = folder;
    scheduler = Scheduler.standard().pool("domains:1").band(band).onStall(_ -> {}).build();
    application = new Application(scheduler);
    TOMCAT_LOG.setUseParentHandlers(false);
  }

  /** Rank 63 would show that a later dispatch was asked about again. */
  private static Priority priorityOf(HttpServletRequest request) {
    return Priority.direct(
        request.getDispatcherType() == REQUEST ? request.getIntHeader("Rank") : 63);
  }

  static void addFilter(ServletContext context, String name, Filter filter) {
    var registration = context.addFilter(name, filter);
    registration.setAsyncSupported(true);
    registration.addMappingForUrlPatterns(EnumSet.of(REQUEST, ASYNC, ERROR), true, "/*");
  }

  Site start() throws Exception {
    scheduler.start();
    server = container.start(scheduler, threads, (_, context) -> setUp(context), folder);
    client = HttpClient.newBuilder().version(version).proxy(HttpClient.Builder.NO_PROXY).build();
    if (version == Version.HTTP_2) {
      // The first request upgrades the connection that all others then share.
      send("/plain", 10).join();
      awaitInside(0);
    }
    return this;
  }

  private void setUp(ServletContext context) throws ServletException {
    first.onStartup(null, context);
    FilterRecipe.addLast(context, options.apply(new PriorityFilter<>(scheduler, Site::priorityOf)));
    var servlet = context.addServlet("application", application);
    servlet.setAsyncSupported(true);
    servlet.setMultipartConfig(new MultipartConfigElement(folder.toString()));
    servlet.addMapping("/");
  }

  int port() {
    return server.port();
  }

  HttpRequest.Builder request(String path, int rank) {
    return HttpRequest.newBuilder(URI.create("http://" + Container.HOST + ":" + port() + path))
        .header("Rank", "" + rank);
  }

  CompletableFuture<HttpResponse<String>> send(String path, int rank) {
    return send(request(path, rank));
  }

  CompletableFuture<HttpResponse<String>> send(HttpRequest.Builder request) {
    return client
        .sendAsync(request.build(), BodyHandlers.ofString())
        .thenApply(response -> {
          assertThat(response.version()).isEqualTo(version);
          return response;
        });
  }

  /** Returns the status and the body. */
  String get(String path, int rank) {
    return textOf(send(path, rank).join());
  }

  static String textOf(HttpResponse<String> response) {
    return response.statusCode() + " " + response.body();
  }

  Wire connect() throws IOException {
    return new Wire(port());
  }

  void awaitInside(int count) {
    Conditions.awaitInside(scheduler, count);
  }

  @Override
  public void close() {
    try (scheduler) {
      client.shutdownNow();
      server.stop().close();
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }
}
