package duppy.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import duppy.benchmarks.harness.Case;
import duppy.benchmarks.harness.Contender;
import duppy.benchmarks.harness.Metric;
import duppy.benchmarks.harness.Row;
import duppy.benchmarks.harness.Sample;
import duppy.benchmarks.harness.Sizes;
import duppy.benchmarks.harness.Verify;
import duppy.benchmarks.harness.Workload;
import duppy.benchmarks.report.Outcome;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RoundsTest {
  private static final Sizes REAL = new Sizes(false, 1);

  @Test
  void contendersTakeTurnsAndWarmUpsAreNotReported() throws IOException {
    StringBuilder turns = new StringBuilder();

    Outcome outcome = run(3, Case.brief("case", logging(turns)));

    assertThat(turns).hasToString("aabbcc" + "abc" + "cab" + "bca");
    assertThat(outcome.series().getFirst().rounds()).containsExactly(7.0, 11.0, 15.0);
  }

  @Test
  void aCaseOverSeveralJvmsWarmsEachUpAndKeepsRotating() throws IOException {
    StringBuilder turns = new StringBuilder();

    run(5, Case.brief("case", logging(turns)).overSeveralJvms());

    assertThat(turns).hasToString("aabbcc" + "abccab" + "aabbcc" + "bcaabc" + "aabbcc" + "cab");
  }

  @Test
  void workNotDoneFailsTheCaseAndNamesTheContender() {
    Workload lossy =
        _ -> {
          Verify.count("tasks", 10, 9);
          return Sample.of(Metric.TIME, 1);
        };

    assertThatThrownBy(() -> run(1, Case.brief("case", List.of(new Contender("lossy", lossy)))))
        .hasMessageContaining("lossy")
        .hasRootCauseMessage("Expected 10 tasks, but saw 9.");
  }

  private static List<Contender> logging(StringBuilder turns) {
    return Stream.of("a", "b", "c")
        .map(name -> new Contender(name, _ -> Sample.of(Metric.TIME, turns.append(name).length())))
        .toList();
  }

  private static Outcome run(int rounds, Case work) throws IOException {
    return new Rounds(REAL, rounds, 1, null).run(new Row("row", List.of(work)), work);
  }
}
