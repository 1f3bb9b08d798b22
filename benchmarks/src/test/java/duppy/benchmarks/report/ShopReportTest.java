package duppy.benchmarks.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import duppy.benchmarks.harness.Case;
import duppy.benchmarks.harness.Contender;
import duppy.benchmarks.harness.Metric;
import duppy.benchmarks.harness.Row;
import duppy.benchmarks.harness.Sample;
import duppy.benchmarks.harness.Sizes;
import duppy.benchmarks.web.Route;
import duppy.benchmarks.web.WebRow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The shop's tables, targets, paragraph and chart, from made-up figures. */
class ShopReportTest {
  private static final Row WEB = WebRow.of(new Sizes(true, 1));
  private static final String MACHINE = "a machine";

  @TempDir Path folder;

  @BeforeEach
  void publishAFullRun() throws IOException {
    Checkout.copyPagesTo(folder);
    publish(run(ShopReportTest::usual));
  }

  /** Two is the best size where the cores are the limit, nine for the pool, and four for all. */
  private static Sample usual(String work, String contender) {
    boolean isPool = work.endsWith("stocktake");
    if (work.endsWith("idle")) {
      return figures(4, 0);
    }
    return switch (contender) {
      case "duppy" -> figures(10, isPool ? 80 : 40);
      case "semaphore-2" -> figures(10, isPool ? 10 : 37);
      case "semaphore-4" -> figures(isPool ? 10 : 12, isPool ? 50 : 40);
      case "semaphore-9" -> figures(isPool ? 20 : 90, isPool ? 90 : 40);
      default -> figures(500, 30);
    };
  }

  @Test
  void theTablesMarkTheBestSizeForEachLoadAndForAll() throws IOException {
    assertThat(page())
        .contains(
            "| `semaphore-2` | 4.00 ms | **10.0 ms, 37.0/s** | **10.0 ms, 37.0/s** | 10.0 ms, 10.0/s |",
            "| `semaphore-4`, the best single size | | 12.0 ms, 40.0/s |",
            "| **20.0 ms, 90.0/s** | 90.0 ms, 40.0/s (40, 40, 40) |");
  }

  @Test
  void aTargetThatIsMissedIsCalledShort() throws IOException {
    assertThat(page())
        .contains(
            "| H2, looping, forecast | 2 | 1.00 | 1.08 | **2.50: short** |",
            "| H2, looping, stocktake | 9 | 0.50 | **0.89: short** |",
            "Duppy meets 44 of these 72 targets, and is short of 28.");
  }

  @ParameterizedTest
  @CsvSource({"5, 37, true", "6, 37, false", "10, 56, true", "11, 99, false", "1, 36, false"})
  void togetherDuppyMustWinOneFigureByHalfAndLoseNeither(double p99, double rate, boolean met) {
    Results results =
        run((work, name) -> name.equals("duppy") ? figures(p99, rate) : usual(work, name));

    assertThat(ShopTargets.of(results).lines().filter(line -> line.contains("`semaphore-2`")))
        .singleElement()
        .matches(line -> line.contains("short") != met);
  }

  @Test
  void theReadmeAndItsChartHaveTheSameFigures() throws Exception {
    assertThat(folder.resolve("README.md"))
        .content()
        .containsSubsequence(
            "takes 10 ms", "4.0 ms in an idle", "10 to 20 ms", "0.89 to 1.1 times");
    assertThat(Checkout.textOfChart(folder, "web-overload.svg"))
        .containsSubsequence("A slow transaction", "10 ms", "80", "here (9)", "20 ms", "90", "(4)");
  }

  @Test
  void aRunOfOneContenderIsNotPublished() {
    assertThatThrownBy(() -> publish(only("duppy", run(ShopReportTest::usual))))
        .hasMessageContaining("2 rounds of every contender");
  }

  private String page() throws IOException {
    return Files.readString(folder.resolve("docs/benchmarks.md")).replaceAll(" +", " ");
  }

  private void publish(Results results) throws IOException {
    new Docs(folder).update(results, List.of(WEB));
  }

  private static Results only(String contender, Results results) {
    return new Results(
        results.outcomes().stream()
            .map(all ->
                new Outcome(
                    all.benchmark(),
                    all.work(),
                    all.machine(),
                    all.series().stream()
                        .filter(each -> each.contender().equals(contender))
                        .toList()))
            .toList());
  }

  private static Results run(BiFunction<String, String, Sample> figures) {
    List<Outcome> outcomes = new ArrayList<>();
    for (Case work : WEB.cases()) {
      List<Series> series = new ArrayList<>();
      for (Contender each : work.contenders()) {
        Sample round = figures.apply(work.name(), each.name());
        series.addAll(Series.allOf(each.name(), List.of(round, round)));
      }
      outcomes.add(new Outcome(WEB.name(), work.name(), MACHINE, series));
    }
    return new Results(outcomes);
  }

  private static Sample figures(double p99, double rate) {
    Sample sample =
        Sample.of(Metric.URGENT_P99, p99)
            .and(Metric.BULK_REQUESTS, rate)
            .and(Metric.URGENT_REFUSED, 0);
    for (Route route : Route.values()) {
      sample = sample.and(route.rate, rate);
    }
    return sample;
  }
}
