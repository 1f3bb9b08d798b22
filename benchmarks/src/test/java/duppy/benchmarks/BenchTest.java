package duppy.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BenchTest {
  private final StringWriter out = new StringWriter();
  private final StringWriter err = new StringWriter();

  @Test
  void namesMatchHoweverTheyAreTypedAndCasesByWholeWords() {
    assertThat(run("--list", " Sockets", "--case", "1", "--only", "Netty NIO,duppy")).isZero();

    assertThat(out.toString().strip()).matches("sockets +1 connection +duppy netty-nio");
  }

  @ParameterizedTest
  @CsvSource({
    "tock, Choose from: web; tick-sockets",
    "ivar --case=nothing, Choose from: full chain",
    "ivar --only=icecast, Choose from: duppy; completable-future",
    "--rounds=0, --rounds must be",
    "--update-docs --rounds=4, only full measurements",
    "ivar --update-docs --only=duppy, only full measurements",
    "--update-docs --smoke, only full measurements"
  })
  void badUsageSaysWhatWouldDo(String arguments, String advice) {
    assertThat(run(arguments.split(" "))).isEqualTo(2);

    assertThat(err.toString()).contains(advice);
  }

  @Test
  void savedResultsGiveTheSameReport(@TempDir Path folder) {
    String json = folder.resolve("results.json").toString();
    assertThat(run("ivar", "--case", "heap", "--smoke", "--json", json)).isZero();
    String report = out.toString();

    assertThat(run("--load", json)).isZero();

    assertThat(report).contains("completable-future", "Verdict");
    assertThat(out).hasToString(report + report);
  }

  private int run(String... arguments) {
    return Bench.run(new PrintWriter(out, true), new PrintWriter(err, true), arguments);
  }
}
