package duppy.examples.radio;

import static duppy.examples.radio.TestStation.LOGIN;
import static duppy.examples.radio.TestStation.head;
import static duppy.examples.radio.TestStation.rest;
import static duppy.examples.radio.TestStation.settings;
import static duppy.examples.radio.TestStation.write;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.ConnectException;
import java.net.Socket;
import java.time.Duration;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RelayTest {
  @AutoClose private final TestStation radio;

  RelayTest() throws IOException {
    radio = new TestStation();
  }

  @ParameterizedTest
  @CsvSource({
    "X: none, one two, one two, finished",
    "Content-Length: 0, one two, one two, finished",
    "content-length: 3, one, one, finished",
    "Content-Length: 9, one, one, 6 bytes early",
    "Transfer-Encoding: Chunked, 3;a=b|one|A|0123456789|0||, one0123456789, finished",
    "Transfer-Encoding: chunked, 3|one|-1|two|, one, hexadecimal",
    "Transfer-Encoding: chunked, 3|one two|, one, longer than its size"
  })
  void aListenerHearsTheBodyHoweverItIsFramed(String header, String body, String heard, String news)
      throws Exception {
    try (Socket source = radio.source("/live", header + "\r\n");
        Socket listener = radio.listener("/live")) {
      write(source, body.replace("|", "\r\n"));
      source.shutdownOutput();

      assertThat(rest(listener)).isEqualTo(heard);
      assertThat(radio.log).last().asString().contains(news);
    }
  }

  @Test
  void aSourceThatAsksIsToldToContinueAndItsNameIsPassedOn() throws IOException {
    String headers = "EXPECT: 100-Continue\nice-name: Night shift\ncontent-type: audio/aac\n\n";
    try (Socket source = radio.send("SOURCE /live?x=1 HTTP/1.1\n" + LOGIN + headers)) {
      assertThat(head(source)).isEqualTo("HTTP/1.1 100 Continue\r\n\r\n");
      assertThat(head(source)).startsWith("HTTP/1.1 200 OK");
      assertThat(radio.ask("HEAD /live HTTP/1.1\n\n"))
          .contains("Content-Type: audio/aac\r\n", "icy-name: Night shift\r\n");
    }
  }

  @Test
  void aMountIsTakenUntilItsSourceLeaves() throws IOException {
    try (Socket first = radio.source("/live", "");
        Socket listener = radio.listener("/live")) {
      assertThat(radio.ask("PUT /live HTTP/1.1\r\n" + LOGIN + "\r\nsecond"))
          .startsWith("HTTP/1.1 409");
      write(first, "first");
      first.shutdownOutput();
      assertThat(rest(listener)).isEqualTo("first");
    }
    radio.source("/live", "").close();
  }

  @Test
  void aSilentSourceLosesItsMount() throws IOException {
    try (TestStation hasty = new TestStation(settings(0, Duration.ofSeconds(1), 1));
        Socket source = hasty.source("/live", "")) {
      assertThat(rest(source)).isEmpty();
      assertThat(hasty.log).last().asString().contains("/live was lost", "idle");
      assertThat(hasty.status().mounts()).hasSize(1);
    }
  }

  @Test
  void aListenerThatStopsReadingIsDroppedAndNeverHearsWrongBytes() throws IOException {
    byte[] sound = new byte[4_000_000];
    new Random(1).nextBytes(sound);
    try (Socket source = radio.source("/live", "");
        Socket stuck = radio.listener("/live");
        Socket keen = radio.listener("/live")) {
      for (int at = 0; at < sound.length; at += 200_000) {
        source.getOutputStream().write(sound, at, 200_000);
        assertThat(keen.getInputStream().readNBytes(200_000))
            .isEqualTo(Arrays.copyOfRange(sound, at, at + 200_000));
      }

      byte[] heard = stuck.getInputStream().readAllBytes();
      assertThat(Arrays.mismatch(heard, sound)).isEqualTo(heard.length);
      assertThat(radio.status().mounts())
          .contains(new Status.Stream("/live", "/live", "", "audio/mpeg", 1, 1));
    }
  }

  @Test
  void aListenerThatFallsBehindWithinTheCapMissesNothing() throws IOException {
    byte[] sound = new byte[Mount.MAX_BACKLOG];
    Random random = new Random(2);
    try (Socket source = radio.source("/live", "");
        Socket lagging = radio.listener("/live");
        Socket keen = radio.listener("/live")) {
      for (int lap = 0; lap < 4; lap++) {
        random.nextBytes(sound);
        source.getOutputStream().write(sound);
        assertThat(keen.getInputStream().readNBytes(sound.length)).isEqualTo(sound);
        assertThat(lagging.getInputStream().readNBytes(sound.length)).isEqualTo(sound);
      }
    }
  }

  @Test
  void pastTheLimitsClientsAreRefusedUntilOneLeaves() throws Exception {
    try (TestStation small = new TestStation(settings(0, Duration.ofMinutes(1), 1))) {
      try (Socket _ = small.source("/one", "");
          Socket _ = small.listener("/tone.wav")) {
        assertThat(small.ask("PUT /two HTTP/1.1\r\n" + LOGIN + "\r\n")).startsWith("HTTP/1.1 503");
        assertThat(small.ask("GET /tone.wav HTTP/1.1\r\n\r\n")).startsWith("HTTP/1.1 503");
      }
      small.awaitListeners(0);
      small.listener("/tone.wav").close();
    }
  }

  @Test
  void aStopHangsUpOnEveryoneAndFreesThePort() throws IOException {
    try (Socket source = radio.source("/live", "");
        Socket listener = radio.listener("/live")) {
      radio.close();

      assertThat(rest(source)).isEmpty();
      assertThat(rest(listener)).isEmpty();
      assertThatThrownBy(() -> radio.send("")).isInstanceOf(ConnectException.class);
    }
  }
}
