package duppy.io.nio;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import duppy.api.Computation;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** TLS against another implementation. */
class OpenSslTest extends SocketFixture {
  private static final String LINE = "0123456789".repeat(1_000);

  private final SSLContext context = TestCertificate.context();
  private String pem;

  @BeforeAll
  static void requireOpenSsl() throws InterruptedException {
    boolean installed;
    try {
      installed = new ProcessBuilder("openssl", "version").start().waitFor() == 0;
    } catch (IOException missing) {
      installed = false;
    }
    if ("true".equals(System.getenv("CI"))) {
      assertThat(installed).as("openssl is installed").isTrue();
    }
    assumeTrue(installed, "openssl is not installed");
  }

  @BeforeEach
  void writeCertificate(@TempDir Path folder) throws Exception {
    pem = Files.writeString(folder.resolve("localhost.pem"), TestCertificate.pem()).toString();
  }

  private Process openssl(String arguments, String fileOption) throws IOException {
    List<String> command = new ArrayList<>(List.of(("openssl " + arguments).split(" ")));
    command.addAll(List.of(fileOption, pem));
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    closeLater(process::destroyForcibly);
    return process;
  }

  @ParameterizedTest
  @ValueSource(strings = {"-tls1_3", "-tls1_2"})
  void servesSClient(String version) throws Exception {
    Listener listener = listen();
    Computation<?> server =
        spawn(() -> {
          try (Connection client = listener.accept(LONG)) {
            client.startTls(Tls.server(context), LONG);
            client.write("echo " + client.readLine(20_000) + "\n");
          }
        });
    Process client =
        openssl(
            "s_client %s -quiet -verify_return_error -verify_hostname localhost -connect 127.0.0.1:%d"
                .formatted(version, listener.port()),
            "-CAfile");
    try (Writer input = client.outputWriter(UTF_8)) {
      input.write(LINE + "\n");
    }
    server.join();
    String output = new String(client.getInputStream().readAllBytes(), UTF_8);
    assertThat(output).contains("echo " + LINE + "\n");
    assertThat(client.waitFor()).as(output).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"-tls1_3", "-tls1_2"})
  void talksToSServer(String version) throws Exception {
    Process server =
        openssl("s_server " + version + " -rev -naccept 1 -accept 127.0.0.1:0", "-cert");
    String announcement =
        server
            .inputReader(UTF_8)
            .lines()
            .filter(line -> line.startsWith("ACCEPT"))
            .findFirst()
            .orElseThrow();
    int port = Integer.parseInt(announcement.substring(announcement.lastIndexOf(':') + 1));
    compute(() -> {
      try (Connection connection = io.connect("127.0.0.1", port, LONG)) {
        connection.startTls(Tls.client(context, "localhost", port), LONG);
        connection.write(LINE + "\n");
        assertThat(connection.readLine(20_000)).isEqualTo("9876543210".repeat(1_000));
      }
    });
    assertThat(server.waitFor()).isZero();
  }
}
