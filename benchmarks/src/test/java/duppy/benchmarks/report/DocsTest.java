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
import javax.xml.parsers.DocumentBuilderFactory;
import org.HdrHistogram.Histogram;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DocsTest {
  private static final Case WORK =
      Case.brief("case", List.of(new Contender("duppy", _ -> null)), Target.limit(Metric.P99, 100));
  private static final List<Row> CATALOG =
      List.of(new Row("tick", List.of(WORK)), new Row("other", List.of(WORK)));

  @TempDir Path folder;
  private Path page;

  @BeforeEach
  void copyThePage() throws IOException {
    page =
        Files.copy(
            Path.of(System.getProperty("checkout"), "docs/benchmarks.md"),
            folder.resolve("benchmarks.md"));
  }

  @Test
  void aRerunReplacesItsRowAndKeepsTheOthersAndTheProse() throws IOException {
    String before = Files.readString(page);

    update("other", 777, 5);
    update("tick", 555, 5);
    update("tick", 42.5, 5);

    assertThat(Files.readString(page))
        .containsSubsequence("**tick", "42.5", "**other", "777")
        .doesNotContain("555", "Target", "Verdict")
        .startsWith(before.substring(0, before.indexOf("<!-- results")))
        .endsWith(before.substring(before.indexOf("<!-- end of results")));
  }

  @Test
  void theChartIsWellFormedAndShowsTheFigure() throws Exception {
    update("tick", 4_200, 5);

    assertThat(textOfChart("tick-lateness.svg")).contains("duppy", "4.20 ms");
  }

  @Test
  void theShopsChartShowsItsLatencyAndItsRate() throws Exception {
    Case shop = Case.brief("PostgreSQL & <more>", WORK.contenders());
    Sample round = Sample.of(Metric.URGENT_P99, 12.5).and(Metric.BULK_REQUESTS, 321);
    List<Series> series = Series.allOf("duppy", Collections.nCopies(5, round));
    Results results = new Results(List.of(new Outcome("web", shop.name(), "a machine", series)));

    new Docs(folder).update(results, List.of(new Row("web", List.of(shop))));

    assertThat(textOfChart("web-overload.svg"))
        .containsSubsequence(shop.name(), "duppy", "12.5 ms", "321");
  }

  private String textOfChart(String file) throws Exception {
    return DocumentBuilderFactory.newInstance()
        .newDocumentBuilder()
        .parse(folder.resolve(file).toFile())
        .getDocumentElement()
        .getTextContent();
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
    update("other", 777, 5);

    assertThat(Files.readString(page)).containsPattern("\\| duppy +\\| starved +\\| starved ");
    assertThat(folder.resolve("tick-lateness.svg")).content().contains("starved");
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
