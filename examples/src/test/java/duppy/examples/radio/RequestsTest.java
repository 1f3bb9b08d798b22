package duppy.examples.radio;

import static duppy.examples.radio.TestStation.LOGIN;
import static duppy.examples.radio.TestStation.head;
import static duppy.examples.radio.TestStation.login;
import static duppy.examples.radio.TestStation.rest;
import static duppy.examples.radio.TestStation.settings;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.fasterxml.jackson.databind.JsonNode;
import duppy.api.Scheduler;
import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class RequestsTest {
  @AutoClose private final TestStation radio;

  RequestsTest() throws IOException {
    radio = new TestStation();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "GET /tone.wav HTTP/1.0\r\n\r\n",
        "GET /tone.wav HTTP/1.1\nHost:x\n\n",
        "\r\nget  /tone.wav  http/1.1 \r\nICY-METADATA: 1\r\n \r\n",
        "GET /tone.wav?cache={1|2} HTTP/1.1\r\n\r\n",
        "GET /t%6Fne.wav HTTP/1.1\r\n\r\n",
        "GET http://127.0.0.1/tone.wav HTTP/1.1\r\n\r\n"
      })
  void everySpellingOfARequestIsServed(String request) throws IOException {
    try (Socket listener = radio.send(request)) {
      assertThat(head(listener)).startsWith("HTTP/1.1 200 OK").contains("Content-Type: audio/wav");
      assertThat(listener.getInputStream().readNBytes(4)).asString().isEqualTo("RIFF");
    }
  }

  static List<Arguments> refusals() {
    String put = "PUT /live HTTP/1.1\r\n";
    return List.of(
        arguments(400, "hello\r\n"),
        arguments(400, "GET /tone.wav SMTP/1.0\r\n\r\n"),
        arguments(400, "GET tone.wav HTTP/1.1\r\n\r\n"),
        arguments(400, "GET /%zz HTTP/1.1\r\n\r\n"),
        arguments(400, "GET /tone.wav HTTP/1.1\r\nno colon\r\n\r\n"),
        arguments(400, put + LOGIN + "Content-Length: -1\r\n\r\n"),
        arguments(400, put + LOGIN + "Content-Length: 1\r\nContent-Length: 2\r\n\r\n"),
        arguments(401, put + "\r\n"),
        arguments(401, put + "Expect: 100-continue\r\n" + login("source:wrong") + "\r\n"),
        arguments(401, put + login("admin:" + TestStation.PASSWORD) + "\r\n"),
        arguments(401, put + "Authorization: Basic !!\r\n\r\n" + "sound".repeat(100_000)),
        arguments(404, "GET /live HTTP/1.1\r\n\r\n"),
        arguments(405, "DELETE /tone.wav HTTP/1.1\r\n\r\n"),
        arguments(409, "PUT /tone.wav HTTP/1.1\r\n" + LOGIN + "\r\n"),
        arguments(409, "PUT /status HTTP/1.1\r\n" + LOGIN + "\r\n"),
        arguments(409, "PUT /admin/metadata HTTP/1.1\r\n" + LOGIN + "\r\n"),
        arguments(431, "GET /" + "x".repeat(1_000_000)),
        arguments(431, "GET / HTTP/1.1\r\n" + "a: b\r\n".repeat(10_000)),
        arguments(431, "\n".repeat(100_000)),
        arguments(501, put + LOGIN + "Transfer-Encoding: gzip\r\n\r\n"));
  }

  @ParameterizedTest(name = "{index}: {0}")
  @MethodSource("refusals")
  void aBadRequestGetsItsStatusAndAReason(int status, String request) throws IOException {
    assertThat(radio.ask(request))
        .startsWith("HTTP/1.1 " + status + " ")
        .doesNotEndWith("\r\n\r\n");
    assertThat(radio.status().mounts())
        .extracting(Status.Stream::path)
        .containsExactly("/tone.wav");
  }

  @ParameterizedTest
  @ValueSource(strings = {"/tone.wav", "/status", "/nothing"})
  void headGetsNoBody(String path) throws IOException {
    assertThat(radio.ask("HEAD " + path + " HTTP/1.1\r\n\r\n"))
        .startsWith(path.equals("/nothing") ? "HTTP/1.1 404" : "HTTP/1.1 200")
        .contains("Content-Type")
        .endsWith("\r\n\r\n");
  }

  @Test
  void aSilentClientIsTimedOut() throws IOException {
    try (TestStation hasty = new TestStation(settings(0, Duration.ofMillis(500), 1))) {
      assertThat(hasty.ask("GET /tone.wav HT")).startsWith("HTTP/1.1 408 ");
    }
  }

  @Test
  void aHalfSentRequestHoldsNobodyUp() throws IOException {
    try (Socket half = radio.send("GET /status HTTP/1.1\r\n")) {
      radio.listener("/tone.wav").close();
      half.shutdownOutput();
      assertThat(rest(half)).startsWith("HTTP/1.1 400 ");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"domains:1", "selective-domains:0-7,8-63", "threads:2", "growing:1-2"})
  void statusShowsThePoolTheListenersAndTheClock(String pool) throws IOException {
    try (TestStation other =
            new TestStation(
                Scheduler.standard().pool(pool).build(), settings(10, Duration.ofMinutes(1), 9));
        Socket listener = other.listener("/tone.wav")) {
      assertThat(listener.getInputStream().readNBytes(10_000)).hasSize(10_000);

      JsonNode status = other.json();
      assertThat(status.get("pool").asText()).isEqualTo(pool.split(":", 2)[0]);
      assertThat(status.get("listeners").asInt()).isEqualTo(1);
      assertThat(status.at("/clockLateness/samples").asInt()).isPositive();
      assertThat(status.at("/mounts/0/path").asText()).isEqualTo("/tone.wav");
    }
  }

  @Test
  void aClientsTextStaysText() throws Exception {
    String path = "/%22%0D%0A%1B%5B2J";
    String headers = "Ice-Name: \"Café\"\rSet-Cookie: a\r\nContent-Type: text/html\r\n";
    try (Socket _ = radio.source(path, headers)) {
      assertThat(radio.log.take()).isEqualTo("A source began /\"\\u000d\\u000a\\u001b[2J");
      assertThat(radio.ask("HEAD " + path + " HTTP/1.1\r\n\r\n"))
          .contains("icy-name: \"Café\"\\u000dSet-Cookie: a\r\n")
          .contains("Content-Type: application/octet-stream\r\n");
      assertThat(radio.json().at("/mounts/0/path").asText()).isEqualTo("/\"\r\n\033[2J");
      assertThat(radio.ask("GET /%1B%3Cb%3E HTTP/1.1\r\n\r\n"))
          .contains("text/plain", "nosniff", "/\\u001b<b>");
    }
  }
}
