package duppy.web.demo;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandler;
import java.net.http.HttpResponse.BodyHandlers;
import java.net.http.HttpResponse.BodySubscribers;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/**
 * Sends requests to one port on loopback, through no proxy, and follows no redirect. It runs on
 * platform threads, which wait for no scheduler that the flood fills.
 */
final class ShopClient implements AutoCloseable {
  private static final String PRICE = "/price/";
  private static final Duration PATIENCE = Duration.ofSeconds(90);

  /**
   * @param endNanoTime when its last byte came
   */
  record Answer(int status, long endNanoTime) {
    boolean isServed() {
      return status == 200;
    }
  }

  private static final BodyHandler<Answer> TIMED =
      head ->
          BodySubscribers.mapping(
              BodySubscribers.discarding(), _ -> new Answer(head.statusCode(), System.nanoTime()));

  private final int port;

  /** Prices have a client of their own, so that none waits while a large report is read. */
  private final HttpClient prices = newClient();

  private final HttpClient others = newClient();

  ShopClient(int port) {
    this.port = port;
  }

  private static HttpClient newClient() {
    return HttpClient.newBuilder()
        .version(HttpClient.Version.HTTP_1_1)
        .proxy(HttpClient.Builder.NO_PROXY)
        // The selector's thread reads the answer itself: a hand-over would add to the latency.
        .executor(Runnable::run)
        .build();
  }

  static String pricePath(int turn) {
    return PRICE + (1 + turn % 1_000);
  }

  CompletableFuture<Answer> ask(String path) {
    return (path.startsWith(PRICE) ? prices : others)
        .sendAsync(request(path), TIMED)
        .thenApply(HttpResponse::body);
  }

  CompletableFuture<HttpResponse<String>> read(String path) {
    return others.sendAsync(request(path), BodyHandlers.ofString());
  }

  private HttpRequest request(String path) {
    URI uri = URI.create("http://127.0.0.1:" + port + path);
    return HttpRequest.newBuilder(uri).timeout(PATIENCE).build();
  }

  @Override
  public void close() {
    prices.shutdownNow();
    others.shutdownNow();
  }
}
