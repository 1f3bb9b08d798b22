package duppy.web.shop;

import static org.assertj.core.api.Assertions.assertThat;

import duppy.web.rig.Postgres;
import duppy.web.rig.ShopProcess;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.net.http.HttpResponse;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import tools.jackson.databind.JsonNode;

/** The shop in a JVM of its own, on a real PostgreSQL. The last test ends it. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class PostgresIT {
  private static final int RESERVE = 2;
  private static final Queue<String> LOG = new ConcurrentLinkedQueue<>();

  private static Postgres database;
  private static ShopProcess shop;
  private static Customer customer;

  @BeforeAll
  static void start() throws IOException {
    database = Postgres.create();
    shop =
        ShopProcess.start(
            List.of("-XX:TieredStopAtLevel=1"), List.of("--db", database.url()), LOG::add);
    customer = new Customer(shop.port());
  }

  @AfterAll
  static void stop() {
    try (Postgres _ = database;
        ShopProcess _ = shop) {
      LOG.clear();
    }
  }

  @Test
  void everyRouteAnswers() {
    customer.checkEveryRoute();
  }

  @Test
  void aWrongPasswordOrDatabaseGetsOneLine() {
    Run.of("--db", database.url() + "x").assertOneLine(1, "password authentication failed");
    Run.of("--db", database.url().replace("/postgres?", "/gone?"))
        .assertOneLine(1, "\"gone\" does not exist");
  }

  @Test
  void aSecondStartKeepsTheTables() throws SQLException {
    try (Connection connection = DriverManager.getConnection(database.url())) {
      Seed.plant(connection);

      assertThat(count(connection, "shop_product")).isEqualTo(Seed.PRODUCTS);
    }
  }

  @Test
  void aRestartUnderLoadGives503AndLeaksNoPermit() throws Exception {
    List<CompletableFuture<HttpResponse<String>>> reports;
    try (Connection lock = lockTheProducts()) {
      reports = sendReportsThatWaitFor(lock, 15);
      database.stop();
    }
    var price = customer.send("/price/1");
    var health = customer.send("/actuator/health");

    assertThat(price.join().statusCode()).isEqualTo(503);
    assertThat(price.join().headers().firstValue("Retry-After")).contains("1");
    assertThat(health.join().statusCode()).isEqualTo(503);
    Run.of("--db", database.url()).assertOneLine(1, "refused");
    database.start();

    // Those that had no connection yet wait for the database, within the pool's timeout.
    assertThat(reports)
        .map(CompletableFuture::join)
        .allMatch(report -> report.statusCode() == 200 || report.statusCode() == 503)
        .filteredOn(report -> report.statusCode() == 503)
        .isNotEmpty()
        .allMatch(report -> report.headers().allValues("Retry-After").equals(List.of("1")));
    Customer.until(() -> customer.status("/price/1") == 200);
    assertThat(customer.status("/actuator/health")).isEqualTo(200);
    try (Connection lock = lockTheProducts()) {
      reports = sendReportsThatWaitFor(lock, 15);
    }
    assertThat(reports).map(report -> report.join().statusCode()).containsOnly(200);
  }

  @Test
  @Order(Order.DEFAULT + 1)
  void sigtermLosesNoAcceptedRequest() throws Exception {
    List<CompletableFuture<HttpResponse<String>>> reports;
    LOG.clear();
    try (Connection lock = lockTheProducts()) {
      reports = sendReportsThatWaitFor(lock, 40);
      shop.process().toHandle().destroy();
      Customer.until(() -> !isListening());
    }

    assertThat(reports)
        .map(CompletableFuture::join)
        .allMatch(report -> report.statusCode() == 200 && report.body().endsWith("}}"));
    assertThat(shop.process().waitFor()).isEqualTo(128 + 15);
    assertThat(LOG).noneMatch(line -> line.contains("ERROR") || line.contains("WARN"));
  }

  private static Connection lockTheProducts() throws SQLException {
    Connection connection = DriverManager.getConnection(database.url());
    connection.setAutoCommit(false);
    try (Statement sql = connection.createStatement()) {
      sql.execute("LOCK TABLE shop_product");
    }
    return connection;
  }

  /**
   * Returns once all have arrived, and every connection but the reserve is in use: no permit is
   * lost.
   */
  private static List<CompletableFuture<HttpResponse<String>>> sendReportsThatWaitFor(
      Connection lock, int count) throws Exception {
    var reports = IntStream.range(0, count).mapToObj(_ -> customer.send("/report")).toList();
    Customer.until(() ->
        count(lock, "pg_locks WHERE NOT granted") == ShopApplication.CONNECTIONS - RESERVE
            && pendingReports() == count);
    return reports;
  }

  private static int pendingReports() {
    JsonNode bulk = customer.bulkTier();
    return bulk.get("inside").asInt() + bulk.at("/waits/atGate").asInt();
  }

  private static long count(Connection connection, String rows) throws SQLException {
    try (Statement sql = connection.createStatement();
        ResultSet result = sql.executeQuery("SELECT COUNT(*) FROM " + rows)) {
      result.next();
      return result.getLong(1);
    }
  }

  private static boolean isListening() throws IOException {
    try (Socket _ = new Socket(InetAddress.ofLiteral(ShopApplication.HOST), shop.port())) {
      return true;
    } catch (SocketException _) {
      return false;
    }
  }
}
