package duppy.web.shop;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A client of the shop on one port. */
record Customer(int port) {
  private static final HttpClient CLIENT =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .proxy(HttpClient.Builder.NO_PROXY)
          .build();

  /** Waits for a state that nothing signals. The test's timeout bounds it. */
  static void until(Callable<Boolean> holds) throws Exception {
    while (!holds.call()) {
      Thread.sleep(10);
    }
  }

  CompletableFuture<HttpResponse<String>> send(String path) {
    URI uri = URI.create("http://" + ShopApplication.HOST + ":" + port + path);
    return CLIENT.sendAsync(HttpRequest.newBuilder(uri).build(), BodyHandlers.ofString());
  }

  int status(String path) {
    return send(path).join().statusCode();
  }

  String meters() {
    return send("/actuator/prometheus").join().body();
  }

  JsonNode bulkTier() {
    return json("/actuator/duppy").at("/tiers/bulk");
  }

  JsonNode json(String path) {
    HttpResponse<String> response = send(path).join();
    assertThat(response.statusCode()).as(path).isEqualTo(200);
    return JsonMapper.shared().readTree(response.body());
  }

  /** What holds on every kind of thread, and on every database. */
  void checkEveryRoute() {
    assertThat(json("/price/1").get("name").asString()).isEqualTo("Product 1");
    assertThat(json("/price/2000").get("cents").asLong()).isBetween(100L, 10_000L);
    assertThat(json("/actuator/health").get("status").asString()).isEqualTo("UP");

    JsonNode report = json("/report");
    assertThat(report.get("unitsSold").asLong()).isBetween(100L, 1_900L);
    checkForecast(report.get("forecast"));

    checkTheLargeReports();

    for (String id : new String[] {"0", "-1", "2001", ""}) {
      assertThat(status("/price/" + id)).as(id).isEqualTo(404);
    }
    for (String id : new String[] {"one", "1.5", "%20", "9".repeat(20), "1%20OR%201=1", "%00"}) {
      assertThat(status("/price/" + id)).as(id).isEqualTo(400);
    }
  }

  private void checkTheLargeReports() {
    HttpResponse<String> catalogue = send("/report/catalogue").join();
    assertThat(catalogue.statusCode()).isEqualTo(200);
    assertThat(catalogue.body())
        .containsPattern("<a href=\"/price/(\\d+)\">Product \\1</a>")
        .endsWith("</html>\n");
    assertThat(catalogue.body().split("<a href=")).hasSize(Seed.PRODUCTS + 1);

    checkForecast(json("/report/forecast"));

    JsonNode stocktake = json("/report/stocktake");
    assertThat(stocktake.get("unitsSold").asLong()).isBetween(100L, 1_900L);
    assertThat(stocktake.get("dearest").asString()).startsWith("Product ");
  }

  private static void checkForecast(JsonNode forecast) {
    assertThat(forecast.get("medianCents").asLong())
        .isStrictlyBetween(forecast.get("lowCents").asLong(), forecast.get("highCents").asLong());
  }
}
