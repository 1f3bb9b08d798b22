package duppy.benchmarks.report;

import duppy.benchmarks.harness.Case;
import duppy.benchmarks.harness.Metric;
import duppy.benchmarks.harness.Row;
import duppy.benchmarks.web.Load.Arrivals;
import duppy.benchmarks.web.WebRow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * The generated parts of the README and the manual, all from {@code docs/benchmarks.json}. A row's
 * tables go in the block that has its name.
 */
public record Docs(Path checkout) {
  /** Replaces what {@code fresh} has, and keeps the rest. */
  public void update(Results fresh, List<Row> catalog) throws IOException {
    Path json = docs("benchmarks.json");
    Results all = Files.exists(json) ? Results.read(json) : new Results(List.of());
    for (Row row : catalog) {
      for (Case work : row.cases()) {
        Outcome outcome = fresh.find(row.name(), work.name()).orElse(null);
        if (outcome != null) {
          requireComplete(outcome, row, work);
          all = all.with(outcome);
        }
      }
    }
    all = all.inOrderOf(catalog);
    List<Page> pages = pages(all);
    all.write(json);
    for (Page page : pages) {
      page.write();
    }
    drawCharts(all);
  }

  private static void requireComplete(Outcome outcome, Row row, Case work) {
    if (outcome.rounds() < row.roundsToPublish()
        || outcome.hasTooFewTicks()
        || outcome.contenders().size() < work.contenders().size()) {
      throw new IllegalArgumentException(
          "The docs need %d rounds of every contender, and 5,000 of each tick. Run %s, %s in full."
              .formatted(row.roundsToPublish(), row.name(), work.name()));
    }
  }

  private List<Page> pages(Results all) throws IOException {
    Page main = Page.read(docs("benchmarks.md"));
    Page micro = Page.read(docs("microbenchmarks.md"));
    for (Outcome outcome : all.outcomes()) {
      String row = outcome.benchmark();
      if (!main.has(row) && !micro.has(row)) {
        throw new IllegalArgumentException(
            "%s needs the lines <!-- figures: %s --> and <!-- end of figures -->."
                .formatted(main.file(), row));
      }
    }
    // Of a row that is on both pages, the cases that are timed in nanoseconds go to the second.
    Predicate<Outcome> isMicro =
        each ->
            micro.has(each.benchmark()) && (!main.has(each.benchmark()) || each.has(Metric.TIME));
    return List.of(
        main.filledBy(block -> figures(block, all, isMicro.negate())),
        micro.filledBy(block -> figures(block, all, isMicro)),
        Page.read(checkout.resolve("README.md"))
            .filledBy(block -> figures(block, all, _ -> false)));
  }

  private static String figures(String block, Results all, Predicate<Outcome> belongs) {
    String usual = usualMachine(all);
    ShopTables shop = new ShopTables(new ShopResults(all));
    return switch (block) {
      case "machine" -> usual.isEmpty() ? "" : measuredOn(usual);
      case "shop" -> new Headlines(all).shop();
      case "speed" -> new Headlines(all).speed();
      case "web-scheduled" -> shop.of(Arrivals.SCHEDULED);
      case "web-targets" -> ShopTargets.of(all);
      case WebRow.NAME ->
          all.of(block)
                  .map(Outcome::machine)
                  .distinct()
                  .map(machine -> noteOn(machine, usual))
                  .collect(Collectors.joining())
              + shop.of(Arrivals.LOOPING);
      default ->
          all.of(block)
              .filter(belongs)
              .map(outcome -> noteOn(outcome.machine(), usual) + Tables.figures(outcome))
              .collect(Collectors.joining("\n"));
    };
  }

  private static String usualMachine(Results all) {
    return all.outcomes().stream()
        .collect(Collectors.groupingBy(Outcome::machine, Collectors.counting()))
        .entrySet()
        .stream()
        .max(Map.Entry.comparingByValue())
        .map(Map.Entry::getKey)
        .orElse("");
  }

  private static String noteOn(String machine, String usual) {
    return machine.equals(usual) ? "" : measuredOn(machine) + "\n";
  }

  private static String measuredOn(String machine) {
    return "Measured on " + machine + ".\n";
  }

  private void drawCharts(Results all) throws IOException {
    for (Outcome tick : all.of("tick").toList()) {
      Files.writeString(docs("tick-lateness.svg"), TickChart.of(tick));
    }
    ShopResults shop = new ShopResults(all);
    if (shop.isComplete(Headlines.SHOP_LOADS)) {
      Files.writeString(docs("web-overload.svg"), WebChart.of(shop, Headlines.SHOP_LOADS));
    }
  }

  private Path docs(String file) {
    return checkout.resolve("docs").resolve(file);
  }
}
