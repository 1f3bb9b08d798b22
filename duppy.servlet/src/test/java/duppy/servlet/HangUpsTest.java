package duppy.servlet;

import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.Band;
import duppy.api.Snapshot.GateCount;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Clients of HTTP/1.1 that hang up on Tomcat while they wait, and those that only seem to. */
class HangUpsTest {
  private static final String SERVED = "200 REQUEST at direct(40)";

  @TempDir static Path folder;

  private Site site;

  private interface Act {
    void run() throws Exception;
  }

  @BeforeEach
  void start() throws Exception {
    Band bulk = Band.ranks(40, 49).maxWait(Duration.ofSeconds(30));
    site = new Site(Container.TOMCAT, folder, bulk).start();
  }

  @AfterEach
  void stop() {
    site.close();
  }

  /** Has the client act while its request waits, and lets that in after a long wait. */
  private void duringWait(Wire wire, String head, Act act) throws Exception {
    try (var _ = new Spinner(site.scheduler)) {
      wire.send(head);
      Conditions.awaitWaiting(site.scheduler, 1);
      act.run();
      Conditions.await(() ->
          Conditions.atGates(site.scheduler, GateCount::oldestWaitNanos)
              > Duration.ofMillis(100).toNanos());
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aRequestWhoseClientHungUpNeverStarts(boolean crashes) throws Exception {
    try (Wire wire = site.connect()) {
      duringWait(wire, Wire.head("GET", "/plain", 40), crashes ? wire::abort : wire::close);
    }

    assertThat(site.get("/plain", 40)).isEqualTo(SERVED);
    site.awaitInside(0);
    assertThat(site.application.dispatches).hasValue(1);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 30})
  void aPipelinedRequestIsNoHangUpAndLosesNoByte(int earlyBytes) throws Exception {
    String head = Wire.head("GET", "/plain", 40);
    try (Wire wire = site.connect()) {
      duringWait(wire, head, () -> wire.send(head.substring(0, earlyBytes)));
      assertThat(wire.receive()).isEqualTo(SERVED);

      wire.send(head.substring(earlyBytes));
      assertThat(wire.receive()).isEqualTo(SERVED);
    }
  }

  @ParameterizedTest
  @CsvSource({"POST, 40, 200", "GET, 50, 200", "GET, 40, 503"})
  void aClientThatShutItsOutputIsRefusedOnlyWhatItMayRepeatWhereWaitsAreBounded(
      String method, int rank, String status) throws Exception {
    try (Wire wire = site.connect()) {
      duringWait(wire, Wire.head(method, "/plain", rank), wire::shutOutput);

      assertThat(wire.receive()).startsWith(status);
    }
  }

  @ParameterizedTest
  @CsvSource({"Content-Length: 1, x", "Transfer-Encoding: chunked, 1|x|0||"})
  void aRequestWithABodyKeepsIt(String header, String lines) throws Exception {
    String body = lines.replace("|", "\r\n");
    try (Wire wire = site.connect()) {
      duringWait(wire, Wire.head("GET", "/bytes", 40, header) + body.charAt(0), () -> {});
      wire.send(body.substring(1));

      assertThat(wire.receive()).isEqualTo("200 1 bytes at direct(40)");
    }
  }
}
