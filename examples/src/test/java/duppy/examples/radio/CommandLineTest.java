package duppy.examples.radio;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import duppy.examples.Jvm;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CommandLineTest {
  private final StringWriter errors = new StringWriter();

  @ParameterizedTest
  @CsvSource({
    "--port=x, --port", "--port=65536, --port", "--busy=-1, --busy", "--batch=1001, --batch",
    "--seconds=NaN, --seconds", "--password=, --password", "--host=, --host", "--loud, --loud",
    "--pool=swimming, swimming", "--pool=domains:0, domains",
        "--pool=selective-domains:0-7, accepts"
  })
  void aBadOptionIsOneLineThatNamesIt(String option, String named) {
    assertThat(run(option)).isEqualTo(2);
    assertThat(errors.toString()).hasLineCount(1).startsWith("radio: ").contains(named);
  }

  @Test
  void aPortInUseIsOneLine() throws Exception {
    try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.ofLiteral("127.0.0.1"))) {
      assertThat(run("--port=" + taken.getLocalPort())).isEqualTo(1);
      assertThat(errors.toString()).hasLineCount(1).contains(":" + taken.getLocalPort(), "--port");
    }
  }

  @Test
  void itStopsByItselfAndKeepsAGivenPasswordSecret() throws Exception {
    Process radio =
        Jvm.start(
            Radio.class, "--port", "0", "--seconds", "0.3", "--busy", "5", "--password", "@hush");
    String output = new String(radio.getInputStream().readAllBytes(), UTF_8);

    assertThat(radio.waitFor()).isZero();
    assertThat(output)
        .contains("mounted engine")
        .doesNotContain("hush")
        .containsPattern("clock late .* busy runs [1-9]\\d*\\RStopped.\\R$");
  }

  @Test
  void thePrintedPasswordWorksAndASignalStopsItCleanly() throws Exception {
    Process radio = Jvm.start(Radio.class, "--port", "0", "--seconds", "60");
    try (BufferedReader output = radio.inputReader(UTF_8)) {
      URI address = URI.create(valueOf("Listen:", output));
      String login = TestStation.login("source:" + valueOf("Password:", output));
      try (Socket source = new Socket(address.getHost(), address.getPort())) {
        TestStation.write(source, "PUT /live HTTP/1.1\r\n" + login + "\r\n");
        assertThat(TestStation.head(source)).startsWith("HTTP/1.1 200 OK");

        radio.toHandle().destroy();

        List<String> lines = output.lines().toList();
        assertThat(lines)
            .contains("A source began /live", "Stopped.")
            .noneMatch(line -> line.contains("Exception"));
      }
    } finally {
      radio.destroyForcibly();
    }
  }

  @Test
  void aSignalLetsAListenerThatIsBehindHearAllThatTheRadioTookIn() throws Exception {
    Process radio = Jvm.start(Radio.class, "--port", "0", "--seconds", "60", "--password", "x");
    try (BufferedReader output = radio.inputReader(UTF_8)) {
      URI address = URI.create(valueOf("Listen:", output));
      byte[] sound = "sound ".repeat(70_000).getBytes(UTF_8);
      try (Socket source = open(address, "PUT /live", TestStation.login("source:x"));
          Socket prompt = open(address, "GET /live", "");
          Socket behind = open(address, "GET /live", "")) {
        TestStation.relay(source, prompt, sound);

        radio.toHandle().destroy();

        assertThat(prompt.getInputStream().read()).isEqualTo(-1);
        assertThat(behind.getInputStream().readAllBytes()).isEqualTo(sound);
      }
      assertThat(output.lines()).contains("The source of /live was let go.", "Stopped.");
    } finally {
      radio.destroyForcibly();
    }
  }

  /** Its small buffer leaves with the radio what the client does not read. */
  private static Socket open(URI address, String request, String headers) throws IOException {
    Socket socket = new Socket();
    socket.setReceiveBufferSize(16 * 1024);
    socket.connect(new InetSocketAddress(address.getHost(), address.getPort()));
    TestStation.write(socket, request + " HTTP/1.1\r\n" + headers + "\r\n");
    assertThat(TestStation.head(socket)).startsWith("HTTP/1.1 200 OK");
    return socket;
  }

  private static String valueOf(String label, BufferedReader output) {
    return output
        .lines()
        .filter(line -> line.startsWith(label))
        .findFirst()
        .orElseThrow()
        .substring(label.length())
        .strip();
  }

  private int run(String option) {
    return Radio.commandLine().setErr(new PrintWriter(errors, true)).execute(option);
  }
}
