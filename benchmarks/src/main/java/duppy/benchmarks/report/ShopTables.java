package duppy.benchmarks.report;

import duppy.benchmarks.web.Database;
import duppy.benchmarks.web.Load;
import duppy.benchmarks.web.Load.Arrivals;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;

/** The shop's figures, with a line for each contender and a column for each load. */
record ShopTables(ShopResults shop) {
  /** Returns a table for each database that has results. */
  String of(Arrivals arrivals) {
    return Arrays.stream(Database.values())
        .map(database -> of(database, arrivals))
        .filter(table -> !table.isEmpty())
        .collect(Collectors.joining("\n"));
  }

  private String of(Database database, Arrivals arrivals) {
    List<Load> loads = new ArrayList<>(Load.floods(database, arrivals));
    if (arrivals == Arrivals.LOOPING) {
      loads.addFirst(Load.idle(database));
    }
    List<Outcome> outcomes = loads.stream().flatMap(load -> shop.outcome(load).stream()).toList();
    if (outcomes.isEmpty()) {
      return "";
    }
    List<List<String>> lines = new ArrayList<>();
    lines.add(
        Tables.line(
            "On " + database,
            loads.stream().map(load -> load.routes().isEmpty() ? "Idle" : load.label())));
    // The last case has every size of semaphore, which the idle one does not.
    for (String contender : outcomes.getLast().contenders()) {
      boolean isBestForAll = shop.bestSingleSemaphore().equals(Optional.of(contender));
      lines.add(
          Tables.line(
              "`" + contender + "`" + (isBestForAll ? ", the best single size" : ""),
              loads.stream().map(load -> cell(load, contender))));
    }
    return Tables.table(lines);
  }

  private String cell(Load load, String contender) {
    if (!shop.has(load, contender)) {
      return "";
    }
    String cell = Tables.number(shop.p99(load, contender)) + " ms";
    if (!load.routes().isEmpty()) {
      cell += ", " + Tables.number(shop.rate(load, contender)) + "/s";
      if (shop.bestSemaphore(load).equals(Optional.of(contender))) {
        cell = "**" + cell + "**";
      }
    }
    if (load.isMixed()) {
      cell +=
          load.routes().stream()
              .map(route -> whole(shop.figure(load, contender, route.rate).orElseThrow()))
              .collect(Collectors.joining(", ", " (", ")"));
    }
    double refused = shop.refused(load, contender);
    if (refused > 0) {
      cell += "; " + whole(refused) + " prices refused";
    }
    return cell;
  }

  private static String whole(double value) {
    return String.format(Locale.ROOT, "%,.0f", value);
  }
}
