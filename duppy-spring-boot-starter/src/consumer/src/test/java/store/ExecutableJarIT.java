package store;

import static org.assertj.core.api.Assertions.assertThat;

import duppy.web.rig.Postgres;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * Two services on PostgreSQL, from one jar. The supplier is started past its manifest, and from the
 * code that Spring generated ahead of time.
 */
@Timeout(120)
class ExecutableJarIT {
  private static final String JAR = "target/store.jar";
  private static final String PORT = "Tomcat started on port (\\d+)";

  private final HttpClient client =
      HttpClient.newBuilder()
          .proxy(HttpClient.Builder.NO_PROXY)
          .version(HttpClient.Version.HTTP_1_1)
          .build();

  @Test
  void servesWithTheManifestEntryAndWithout() throws Exception {
    try (Postgres database = Postgres.create();
        Jvm supplier =
            new Jvm(
                "-Dspring.aot.enabled=true",
                "-cp",
                JAR,
                "org.springframework.boot.loader.launch.JarLauncher",
                "--server.port=0",
                "--spring.datasource.url=" + database.url())) {
      String second = "127.0.0.1:" + supplier.awaitLine(PORT);
      try (Jvm store =
          new Jvm(
              "-jar",
              JAR,
              "--server.port=0",
              "--management.server.port=0",
              "--management.server.address=127.0.0.1",
              "--spring.datasource.url=" + database.url(),
              "--store.supplier=http://" + second,
              "--duppy.propagate-to=" + second)) {
        String first = "127.0.0.1:" + store.awaitLine(PORT);
        String management =
            "127.0.0.1:" + store.awaitLine("(?s)" + PORT.replace("(\\d+)", ".*") + PORT);

        assertThat(store.log())
            .containsOnlyOnce("on ranked threads.")
            .doesNotContain("not eligible", "WARNING");
        assertThat(report(management).get("rankedThreads").asBoolean()).isTrue();
        assertThat(supplier.log().lines().filter(line -> line.contains("Duppy")))
            .singleElement()
            .asString()
            .contains("plain virtual threads", "Add-Opens: java.base/java.lang");
        assertThat(report(second).get("rankedThreads").asBoolean()).isFalse();

        assertThat(get(first, "/supplies").join().body()).isEqualTo("0");
        assertThat(figure(second, "/bulk/admitted")).isZero();
        assertThat(get(first, "/export/supplies").join().body()).isEqualTo("0");
        assertThat(figure(second, "/bulk/admitted")).isOne();

        floodAndStop(store, first, management, database);
        floodAndStop(supplier, second, second, database);
      }
    }
  }

  /**
   * Bulk transactions hold all the connections that they may, and the rest wait through SIGTERM.
   */
  private void floodAndStop(Jvm service, String address, String management, Postgres database)
      throws Exception {
    try (Connection locker = DriverManager.getConnection(database.url());
        Statement statement = locker.createStatement()) {
      statement.execute("select pg_advisory_lock(1)");
      var reports = IntStream.range(0, 20).mapToObj(_ -> get(address, "/report")).toList();
      while (figure(management, "/bulk/waits/atGate") + figure(management, "/bulk/waits/forPermits")
          < 12) {
        Thread.sleep(10);
      }

      long critical = figure(management, "/critical/admitted");
      assertThat(get(address, "/count").join().body()).isEqualTo("0");
      assertThat(get(management, "/actuator/health").join().body()).contains("UP");
      assertThat(get(management, "/actuator/health/liveness").join().body()).contains("UP");
      assertThat(figure(management, "/critical/admitted")).isEqualTo(critical + 2);
      for (String meter :
          List.of(
              "duppy.permits.waiting?tag=tier:bulk",
              "hikaricp.connections.active",
              "jdbc.connections.active")) {
        assertThat(get(management, "/actuator/metrics/" + meter).join().statusCode())
            .isEqualTo(200);
      }

      service.process.destroy();
      service.awaitLine("(Commencing graceful shutdown)");
      statement.execute("select pg_advisory_unlock(1)");
      assertThat(reports).allSatisfy(report -> assertThat(report.join().body()).isEqualTo("0"));
      assertThat(service.process.waitFor()).isEqualTo(143);
      assertThat(service.log()).doesNotContain("ERROR");
    }
  }

  private long figure(String address, String pointer) {
    return report(address).requiredAt("/tiers" + pointer).asLong();
  }

  private JsonNode report(String address) {
    return JsonMapper.shared().readTree(get(address, "/actuator/duppy").join().body());
  }

  private CompletableFuture<HttpResponse<String>> get(String address, String path) {
    return client.sendAsync(
        HttpRequest.newBuilder(URI.create("http://" + address + path)).build(),
        BodyHandlers.ofString());
  }
}
