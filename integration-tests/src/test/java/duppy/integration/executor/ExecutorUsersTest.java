package duppy.integration.executor;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.Wrapper;
import duppy.api.ivar.IVar;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Libraries that know nothing of Duppy. A wrapper lets their tasks tell where they ran. */
class ExecutorUsersTest {
  private static final ScopedValue<Priority> RUNNING_AT = ScopedValue.newInstance();
  private static final Priority DIRECT = Priority.direct(5);
  private static final Priority THREADED = Priority.threaded(30);

  private final List<Throwable> errors = new CopyOnWriteArrayList<>();
  private final Scheduler<Priority> scheduler =
      Scheduler.standard()
          .pool("domains:2")
          .onError((_, error) -> errors.add(error))
          .wrapper(
              new Wrapper<Priority>() {
                @Override
                public <T> Callable<T> wrap(Priority priority, Callable<T> body) {
                  return () -> ScopedValue.where(RUNNING_AT, priority).call(body::call);
                }
              })
          .build();

  @BeforeEach
  void start() {
    scheduler.start();
  }

  @AfterEach
  void stop() {
    scheduler.stop();
    assertThat(errors).isEmpty();
  }

  @Test
  void completableFutureHopsBetweenPriorities() {
    Executor later =
        CompletableFuture.delayedExecutor(1, TimeUnit.MILLISECONDS, scheduler.executor(DIRECT));
    CompletableFuture<List<Priority>> visited =
        CompletableFuture.supplyAsync(RUNNING_AT::get, scheduler.executor(THREADED))
            .thenApplyAsync(first -> List.of(first, RUNNING_AT.get()), later);
    assertThat(visited.join()).containsExactly(THREADED, DIRECT);
  }

  @Test
  void theJdksHttpClientAndServerTalkThroughIt() throws Exception {
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0), 0);
    server.setExecutor(scheduler.executor(THREADED));
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            byte[] reply = (exchange.getRequestURI() + " at " + RUNNING_AT.get()).getBytes(UTF_8);
            exchange.sendResponseHeaders(200, reply.length);
            exchange.getResponseBody().write(reply);
          }
        });
    server.start();
    try (HttpClient client =
        HttpClient.newBuilder()
            .proxy(HttpClient.Builder.NO_PROXY)
            .executor(scheduler.executor(DIRECT))
            .build()) {
      String base = "http://127.0.0.1:" + server.getAddress().getPort() + "/";
      List<IVar<String>> replies =
          IntStream.range(0, 30)
              .mapToObj(i -> HttpRequest.newBuilder(URI.create(base + i)).build())
              .map(request -> IVar.from(client.sendAsync(request, BodyHandlers.ofString())))
              .map(response -> response.map(HttpResponse::body))
              .toList();
      assertThat(scheduler.spawn(DIRECT, () -> IVar.allOf(replies).join()).join())
          .isEqualTo(IntStream.range(0, 30).mapToObj(i -> "/" + i + " at " + THREADED).toList());
    } finally {
      server.stop(0);
    }
  }

  @Test
  void reactorPublishesDelaysRepeatsAndDisposes() throws Exception {
    ScheduledExecutorService executor = scheduler.executor(DIRECT);
    reactor.core.scheduler.Scheduler reactor = Schedulers.fromExecutorService(executor);
    assertThat(
            Flux.range(0, 10_000)
                .publishOn(reactor)
                .filter(_ -> RUNNING_AT.get().equals(DIRECT))
                .collectList()
                .block())
        .hasSize(10_000)
        .isSorted();
    assertThat(Flux.interval(Duration.ofMillis(1), reactor).take(5).collectList().block())
        .containsExactly(0L, 1L, 2L, 3L, 4L);
    assertThat(Mono.never().timeout(Duration.ofMillis(5), Mono.just("late"), reactor).block())
        .isEqualTo("late");
    reactor.dispose();
    assertThat(executor.awaitTermination(1, TimeUnit.DAYS)).isTrue();
  }
}
