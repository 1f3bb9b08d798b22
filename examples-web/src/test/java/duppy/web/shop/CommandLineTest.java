package duppy.web.shop;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CommandLineTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          --port      | 65536                    | --port must be from 0 to 65535
          --port      | http                     | --port
          --threads   | green                    | is not ranked, virtual or platform
          --seconds   | NaN                      | --seconds must be 0 or more
          --query-ms  | -1                       | --query-ms must be from 0 to 1000
          --semaphore | -1                       | --semaphore must be 0 or more
          --db        | postgres://localhost/any | --db must look like jdbc:postgresql://
          --db        | ''                       | --db must look like
          --colour    | red                      | Unknown option
          """)
  void aBadOptionGetsOneLine(String option, String value, String complaint) {
    Run.of(option, value).assertOneLine(2, complaint);
  }

  @Test
  void aUrlThatItsDriverRejectsGetsOneLineWithoutThePassword() {
    Run run = Run.of("--db", "jdbc:h2:shop;PASSWORD=secret");

    run.assertOneLine(1, "Cannot use --db: A file path");
    assertThat(run.output()).doesNotContain("secret");
  }

  @Test
  void aPortInUseGetsOneLine() throws IOException {
    try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.ofLiteral(ShopApplication.HOST))) {
      int port = taken.getLocalPort();

      Run.of("--port", "" + port).assertOneLine(1, "Cannot listen on port " + port);
    }
  }

  @Test
  void itTakesOptionsAsPeopleTypeThemAndStopsWhenTheTimeIsUp(@TempDir Path folder) {
    String url = " JDBC:H2:" + folder.resolve("my shop") + " ";
    Run run = Run.of("--port", " 0", "--threads", " Ranked ", "--db", url, "--seconds", "0");

    assertThat(run.output()).hasLineCount(6).contains("On ranked threads and H2.");
    assertThat(run.status()).isZero();
    assertThat(folder.resolve("my shop.mv.db")).isNotEmptyFile();
  }
}
