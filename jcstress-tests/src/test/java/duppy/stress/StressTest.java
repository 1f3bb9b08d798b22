package duppy.stress;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class StressTest {
  private static final Path REPORTS = Path.of("target", "reports");

  @Test
  void aRaceRunsAndHasAVerdict() throws Exception {
    List<Verdict> verdicts =
        Suite.run(Suite.matching("TwoResumers"), Depth.BRIEF, Depth.Mode.TIERED, REPORTS);

    assertThat(verdicts).hasSize(1).allMatch(Verdict::passed);
  }

  @Test
  void aTestWithNoResultFails() {
    Verdict verdict = Verdict.of(Suite.matching("").getFirst(), List.of());

    assertThat(verdict.passed()).isFalse();
    assertThat(verdict.problem()).contains("skipped");
  }

  @Test
  void namesMatchInAnyCase() {
    assertThat(Suite.matching(" tworesumers "))
        .containsExactly("duppy.stress.race.Resuming.TwoResumers");
  }

  @Test
  void anEmptySelectionAndBadOptionsFail() {
    assertThat(refusalOf("nothing")).contains("No test's name contains 'nothing'");
    assertThat(refusalOf("--soak", "0")).contains("seconds, not 0");
    assertThat(refusalOf("--soak", "5", "Turn")).contains("Give it alone");
    assertThat(refusalOf("--depth", "shallow")).contains("BRIEF");
  }

  @Test
  void theManualListsEveryTest() throws IOException {
    String manual =
        Files.readString(Path.of(System.getProperty("checkout"), "docs", "concurrency.md"));

    assertThat(Suite.matching(""))
        .allMatch(test -> manual.contains("`" + Suite.shortName(test) + "`"));
  }

  private static String refusalOf(String... arguments) {
    StringWriter errors = new StringWriter();
    assertThat(Stress.commandLine().setErr(new PrintWriter(errors)).execute(arguments))
        .isEqualTo(2);
    return errors.toString();
  }
}
