package duppy.servlet;

import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.Band;
import duppy.api.Priority;
import duppy.api.Scheduler;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpClient.Version;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.logging.Logger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;

/** The filter in real containers, set up by the manual's recipes. */
@ParameterizedClass
@CsvSource({"TOMCAT,HTTP_1_1", "TOMCAT,HTTP_2", "JETTY,HTTP_1_1", "JETTY,HTTP_2"})
class ContainersTest {
  /** Held, since the JDK forgets the settings of a logger that nobody holds. */
  private static final Logger TOMCAT_LOG = Logger.getLogger("org.apache");

  private static final Optional<Priority> FIRST = Optional.of(Priority.direct(8));

  private final Scheduler<Priority> scheduler =
      Scheduler.standard().band(Band.ranks(50, 59).maxPending(1)).build();
  private final Application application = new Application(scheduler);
  private final BlockingQueue<Optional<Priority>> afterDispatches = new LinkedBlockingQueue<>();
  private final Container container;
  private final Version version;
  private final HttpClient client;
  private Container.Running server;

  @TempDir static Path folder;

  ContainersTest(Container container, Version version) {
    this.container = container;
    this.version = version;
    client = HttpClient.newBuilder().version(version).proxy(HttpClient.Builder.NO_PROXY).build();
    TOMCAT_LOG.setUseParentHandlers(false);
  }

  /** Rank 63 would show that a later dispatch was asked about again. */
  private static Priority priorityOf(HttpServletRequest request) {
    return switch (request.getDispatcherType()) {
      case REQUEST -> Priority.direct(request.getIntHeader("Rank"));
      default -> Priority.direct(63);
    };
  }

  private void start(Scheduler<Priority> ranked) throws Exception {
    Filter priorities = new PriorityFilter<>(scheduler, ContainersTest::priorityOf);
    Filter watched =
        (request, response, chain) -> {
          try {
            priorities.doFilter(request, response, chain);
          } finally {
            afterDispatches.add(scheduler.currentPriority());
          }
        };
    scheduler.start();
    server = container.start(ranked, watched, application, folder);
  }

  @AfterEach
  void stop() throws Exception {
    client.shutdownNow();
    server.stop().close();
    scheduler.close();
  }

  private CompletableFuture<HttpResponse<String>> send(String path, int rank) {
    URI uri = URI.create("http://" + Container.HOST + ":" + server.port() + path);
    return client
        .sendAsync(
            HttpRequest.newBuilder(uri).header("Rank", "" + rank).build(), BodyHandlers.ofString())
        .thenApply(response -> {
          assertThat(response.version()).isEqualTo(version);
          return response;
        });
  }

  private void assertRestoredAfter(int dispatches) throws InterruptedException {
    for (int i = 0; i < dispatches; i++) {
      assertThat(afterDispatches.take()).isEqualTo(FIRST);
    }
  }

  @Test
  void eachRequestOfOneConnectionHasItsOwnPriority() throws Exception {
    start(scheduler);
    List<HttpResponse<String>> responses =
        IntStream.of(40, 10, 8, 40).mapToObj(rank -> send("/plain", rank).join()).toList();

    assertThat(responses)
        .map(HttpResponse::body)
        .containsExactly(
            "REQUEST at direct(40)",
            "REQUEST at direct(10)",
            "REQUEST at direct(8)",
            "REQUEST at direct(40)");
    assertThat(responses.stream().map(each -> each.headers().allValues("Client-Port")).distinct())
        .hasSize(1);
    assertThat(send("/forward", 30).join().body()).isEqualTo("FORWARD at direct(30)");
    assertThat(send("/move", 8).join().body()).isEqualTo("REQUEST at threaded(60)");
    assertRestoredAfter(6);
  }

  @Test
  void anErrorPageKeepsThePriorityOfItsRequest() throws Exception {
    start(scheduler);
    HttpResponse<String> sent = send("/send-error", 20).join();
    HttpResponse<String> thrown = send("/throw", 40).join();

    assertThat(sent.statusCode() + " " + sent.body()).isEqualTo("409 ERROR at direct(20)");
    assertThat(thrown.statusCode() + " " + thrown.body()).isEqualTo("500 ERROR at direct(40)");
    assertRestoredAfter(4);
  }

  @Test
  void anAsyncTimeoutKeepsThePriorityOfItsRequest() throws Exception {
    start(scheduler);

    assertThat(send("/time-out", 30).join().body()).isEqualTo("ERROR at direct(30)");
    assertRestoredAfter(2);
  }

  @Test
  void aFullBandRefusesNewRequestsAndNoOthers() throws Exception {
    start(scheduler);
    send("/plain", 10).join();
    var accepted = send("/suspend", 50);
    AsyncContext suspended = application.suspended.take();
    assertRestoredAfter(2);
    var holder = send("/hold", 50);
    application.held.acquire();
    int dispatchesBefore = application.dispatches.get();

    HttpResponse<String> refused = send("/plain", 55).join();

    assertThat(refused.statusCode()).isEqualTo(503);
    assertThat(refused.headers().allValues("Retry-After")).containsExactly("1");
    assertThat(application.dispatches).hasValue(dispatchesBefore);
    assertThat(scheduler.snapshot().bands().getFirst().refused()).isEqualTo(1);
    assertThat(send("/plain", 10).join().statusCode()).isEqualTo(200);

    suspended.dispatch("/plain");
    assertThat(accepted.join().body()).isEqualTo("ASYNC at direct(50)");

    application.letGo.release();
    assertThat(holder.join().statusCode()).isEqualTo(200);
    assertRestoredAfter(4);
    assertThat(send("/plain", 55).join().statusCode()).isEqualTo(200);
  }

  @Test
  void afterAStopAcceptedRequestsFinishAndNewOnesAreRefused() throws Exception {
    start(scheduler);
    send("/plain", 10).join();
    var accepted = send("/suspend", 40);
    AsyncContext suspended = application.suspended.take();
    var holder = send("/hold", 40);
    application.held.acquire();

    scheduler.stop();
    application.letGo.release();
    suspended.dispatch("/plain");

    assertThat(holder.join().statusCode()).isEqualTo(200);
    assertThat(accepted.join().statusCode()).isEqualTo(200);
    assertThat(send("/plain", 10).join().statusCode()).isEqualTo(503);
  }

  @Test
  void withoutRankedThreadsItSaysHowToSetTheExecutor() throws Exception {
    start(null);
    HttpResponse<String> response = send("/plain", 10).join();

    assertThat(response.statusCode()).isEqualTo(500);
    assertThat(response.body()).isEqualTo("ERROR at no priority");
    assertThat(response.headers().firstValue("Failure").orElseThrow())
        .contains("threadFactory", "setExecutor", "setVirtualThreadsExecutor");
  }
}
