package duppy.examples.executors;

import static duppy.api.Priority.direct;
import static duppy.api.Priority.threaded;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import duppy.api.Computation;
import duppy.api.Priority;
import duppy.api.Scheduler;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.nio.channels.Selector;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LibrariesTest {
  @Test
  void moreCallersThanSlotsShareOneWorkerWithTheClientAndTheServer() throws Exception {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    HttpServer server = HttpServer.create(new InetSocketAddress(loopback, 0), 200);
    try (Scheduler<Priority> s = Scheduler.standard().pool("domains:1").build();
        HttpClient client = Libraries.client(s)) {
      s.start();
      server.setExecutor(s.executor(threaded(30)));
      server.createContext(
          "/",
          exchange -> {
            try (exchange) {
              exchange.sendResponseHeaders(200, 2);
              exchange.getResponseBody().write("ok".getBytes(UTF_8));
            }
          });
      server.start();
      int port = server.getAddress().getPort();
      URI uri = new URI("http", null, loopback.getHostAddress(), port, "/", null, null);
      HttpRequest request = HttpRequest.newBuilder(uri).build();

      List<Computation<String>> callers =
          Stream.generate(() -> s.spawn(direct(10), () -> Libraries.fetch(client, request)))
              .limit(100)
              .toList();

      assertThat(callers).map(Computation::join).containsOnly("ok");
    } finally {
      server.stop(0);
    }
  }

  @Test
  void selectorLoopsHoldNoWorkerAndNoSlot() throws Exception {
    try (Scheduler<Priority> s = Scheduler.standard().pool("domains:1").build();
        Selector selector = Selector.open()) {
      s.start();
      CompletableFuture<Integer> selected = new CompletableFuture<>();
      Libraries.forLoops(s)
          .execute(() -> {
            try {
              selected.complete(selector.select());
            } catch (IOException failure) {
              selected.completeExceptionally(failure);
            }
          });

      assertThat(s.spawn(direct(0), () -> s.snapshot().slotsInUse()).join()).isZero();
      assertThat(selected).isNotDone();
      selector.wakeup();
      assertThat(selected.get()).isZero();
    }
  }
}
