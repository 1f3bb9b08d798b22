package duppy.examples.radio;

import static duppy.examples.radio.Samples.latin;
import static duppy.examples.radio.TestStation.LOGIN;
import static duppy.examples.radio.TestStation.head;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.Socket;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HeadersTest {
  @AutoClose private final TestStation radio;

  HeadersTest() throws IOException {
    radio = new TestStation();
  }

  @ParameterizedTest
  @ValueSource(strings = {"GET /tone.wav", "HEAD /tone.wav", "GET /status", "GET /no", "? /"})
  void everyResponseIsDatedAndOpenToOtherOrigins(String request) throws IOException {
    try (Socket client = radio.send(request + " HTTP/1.1\r\n\r\n")) {
      assertThat(head(client))
          .containsPattern("\nDate: \\w{3}, \\d\\d \\w{3} \\d{4} \\d\\d:\\d\\d:\\d\\d GMT\r")
          .contains("Access-Control-Allow-Origin: *\r\n", "Server: ")
          .contains("Cache-Control: no-cache", "Pragma: no-cache", "Expires: ");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "Ice-Genre: Dub, icy-genre: Dub",
    "ICY-GENRE:Dub, icy-genre: Dub",
    "x-audiocast-name: Old, icy-name: Old",
    "Ice-Name: Café, icy-name: Café",
    "Ice-Description: All night, icy-description: All night",
    "Ice-URL: http://radio.example/, icy-url: http://radio.example/",
    "Ice-Public: 1, icy-pub: 1",
    "X: y, icy-pub: 0",
    "Ice-Bitrate: 128, icy-br: 128",
    "icy-br: 64, icy-br: 64",
    "Ice-Audio-Info: channels=2;bitrate=96, icy-br: 96",
    "Ice-Audio-Info: ice-bitrate=48;ice-channels=1, icy-br: 48",
    "Ice-Audio-Info: channels=2, ice-audio-info: channels=2"
  })
  void whatASourceSaysOfItselfReachesListeners(String said, String heard) throws IOException {
    try (Socket source = radio.send("SOURCE /live HTTP/1.0\r\n" + LOGIN)) {
      source.getOutputStream().write(latin(said + "\r\n\r\n"));
      head(source);

      assertThat(radio.ask("HEAD /live HTTP/1.1\r\n\r\n")).containsOnlyOnce("\n" + heard + "\r\n");
    }
  }

  @ParameterizedTest
  @CsvSource({"HTTP/1.1, 100 Continue", "HTTP/1.0, 200 OK", "ICE/1.0, 200 OK"})
  void onlyAnHttp11SourceIsToldToContinue(String version, String status) throws IOException {
    String request = "PUT /live " + version + "\r\n" + LOGIN + "Expect: 100-continue\r\n\r\n";
    try (Socket source = radio.send(request)) {
      assertThat(head(source)).startsWith("HTTP/1.1 " + status + "\r\n");
    }
  }
}
