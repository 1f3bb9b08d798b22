package duppy.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each kind of shop starts, and serves both kinds of client. No figure is judged. */
class ShopSmokeIT {
  @ParameterizedTest
  @Timeout(value = 5, unit = TimeUnit.MINUTES)
  @CsvSource({
    "H2, duppy-no-flag",
    "H2, duppy-unmarked",
    "H2, semaphore-2",
    "H2, netflix",
    "H2, virtual-threads",
    "PostgreSQL, duppy"
  })
  void aContenderDoesItsWork(String database, String contender, @TempDir Path folder) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();

    int status =
        Bench.run(
            new PrintWriter(out, true),
            new PrintWriter(err, true),
            "web",
            "--smoke",
            "--only=" + contender,
            "--case=" + database + " looping all",
            "--case=" + database + " scheduled all",
            "--json=" + folder.resolve("results.json"));

    assertThat(status).as("%s", err).isZero();
    assertThat(out.toString())
        .containsSubsequence("looping, all", "| " + contender, "scheduled, all", "| " + contender);
  }
}
