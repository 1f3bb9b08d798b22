package duppy.benchmarks.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import duppy.benchmarks.harness.Case;
import duppy.benchmarks.harness.Contender;
import duppy.benchmarks.harness.Metric;
import duppy.benchmarks.harness.Row;
import duppy.benchmarks.harness.Sample;
import duppy.benchmarks.harness.Target;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DocsTest {
  private static final Case WORK =
      Case.brief("case", List.of(new Contender("duppy", _ -> null)), Target.limit(Metric.P99, 100));
  private static final List<Row> CATALOG =
      Stream.of("tick", "radio", "gate", "unheard-of")
          .map(row -> new Row(row, List.of(WORK)))
          .toList();

  private static final String BLOCK = "(?s)<!-- figures.*?end of figures -->";

  @TempDir Path folder;
  private Path page;

  @BeforeEach
  void copyThePages() throws IOException {
    Checkout.copyPagesTo(folder);
    page = folder.resolve("docs/benchmarks.md");
  }

  @Test
  void aRerunReplacesItsRowAndKeepsTheOthersAndTheProse() throws IOException {
    String before = Files.readString(page);

    update("radio", 777, 5);
    update("tick", 555, 5);
    update("tick", 42.5, 5);

    String after = Files.readString(page);
    assertThat(after).containsSubsequence("**tick", "42.5", "**radio", "777").doesNotContain("555");
    assertThat(after.split(BLOCK)).hasSizeGreaterThan(10).isEqualTo(before.split(BLOCK));
  }

  @Test
  void nanosecondsGoToTheirOwnPage() throws IOException {
    update("gate", Sample.of(Metric.TIME, 777), 5);

    assertThat(page).content().doesNotContain("777");
    assertThat(folder.resolve("docs/microbenchmarks.md")).content().contains("777");
  }

  @Test
  void aRowThatNoPageHasIsRefused() {
    assertThatThrownBy(() -> update("unheard-of", 1, 5))
        .hasMessageContaining("<!-- figures: unheard-of -->");
  }

  @Test
  void theChartIsWellFormedAndShowsTheFigure() throws Exception {
    update("tick", 4_200, 5);

    assertThat(Checkout.textOfChart(folder, "tick-lateness.svg")).contains("duppy", "4.20 ms");
  }

  @Test
  void tooFewRoundsAreRefusedAndNothingChanges() throws IOException {
    String before = Files.readString(page);

    assertThatThrownBy(() -> update("tick", 1, 4)).hasMessageContaining("5 rounds");

    assertThat(Files.readString(page)).isEqualTo(before);
  }

  @Test
  void tooFewTicksAreRefused() {
    assertThatThrownBy(() -> update("tick", ticks(50, 999), 5)).hasMessageContaining("5,000");
  }

  @Test
  void aStarvedTickNeedsNoTicksAndStaysStarvedWhenItIsReadBack() throws IOException {
    update("tick", ticks(50, 0), 5);
    update("radio", 777, 5);

    assertThat(Files.readString(page)).containsPattern("\\| duppy +\\| starved +\\| starved ");
    assertThat(folder.resolve("docs/tick-lateness.svg")).content().contains("starved");
  }

  private static Sample ticks(double micros, int count) {
    Histogram lateness = new Histogram(4);
    lateness.recordValueWithCount((long) (micros * 1e3), count);
    return Sample.ofTicks(lateness);
  }

  private void update(String row, double p99, int rounds) throws IOException {
    update(row, ticks(p99, 1_000), rounds);
  }

  private void update(String row, Sample round, int rounds) throws IOException {
    List<Series> series = Series.allOf("duppy", Collections.nCopies(rounds, round));
    Outcome outcome = new Outcome(row, WORK.name(), "a machine", series);
    new Docs(folder).update(new Results(List.of(outcome)), CATALOG);
  }
}
