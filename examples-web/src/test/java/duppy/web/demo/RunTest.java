package duppy.web.demo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A run against a server whose reports end when the test says so. */
class RunTest {
  private static final Flood FLOOD = new Flood(Flood.Kind.ALL, Flood.Size.HEAVY, 3);

  private final AtomicInteger reportsAsked = new AtomicInteger();
  private final CompletableFuture<Integer> reportStatus = new CompletableFuture<>();
  private final AtomicReference<Recording.Figures> last = new AtomicReference<>();
  private HttpServer server;
  private ShopClient client;

  @BeforeEach
  void startServer() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.setExecutor(Executors.newVirtualThreadPerTaskExecutor());
    server.createContext("/price/", exchange -> answer(exchange, 200));
    server.createContext(
        "/report/",
        exchange -> {
          reportsAsked.incrementAndGet();
          answer(exchange, reportStatus.join());
        });
    server.start();
    client = new ShopClient(server.getAddress().getPort());
  }

  private static void answer(HttpExchange exchange, int status) throws IOException {
    try (exchange) {
      exchange.sendResponseHeaders(status, -1);
    }
  }

  @AfterEach
  void stopServer() {
    client.close();
    server.stop(0);
  }

  @Test
  void aFloodEndsByItself() throws Exception {
    reportStatus.complete(200);

    new Run(client, FLOOD, Duration.ZERO, Duration.ofMillis(100)).perform(() -> false, last::set);

    assertThat(last.get().p99Millis()).isPositive();
    assertThat(last.get().pricesFailed()).isZero();
  }

  @Test
  void aStoppedFloodAsksForNoMoreAndWaitsForItsAnswers() throws Exception {
    AtomicInteger turnsSinceStop = new AtomicInteger();

    new Run(client, FLOOD, Duration.ZERO, Duration.ofDays(1))
        .perform(
            () -> {
              boolean isStopped = reportsAsked.get() >= FLOOD.clients();
              if (isStopped && turnsSinceStop.incrementAndGet() == 3) {
                reportStatus.complete(503);
              }
              return isStopped;
            },
            last::set);

    assertThat(reportsAsked).hasValue(FLOOD.clients());
    assertThat(last.get().reportsFailed()).isEqualTo(FLOOD.clients());
  }

  @Test
  void aShopThatHangsUpEndsTheFlood() {
    reportStatus.completeExceptionally(new IllegalStateException("The server hangs up."));

    assertThatIOException()
        .isThrownBy(() ->
            new Run(client, FLOOD, Duration.ZERO, Duration.ofDays(1))
                .perform(() -> false, last::set));
  }
}
