package duppy.benchmarks.report;

import static duppy.benchmarks.report.ShopResults.DUPPY;

import duppy.benchmarks.harness.Metric;
import duppy.benchmarks.web.Load;
import duppy.benchmarks.web.Load.Arrivals;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Duppy's figures in the shop as ratios to its rivals', each held against its target. */
public final class ShopTargets {
  private static final double MOST_P99_TO_SEMAPHORE = 1.25;
  private static final double MOST_P99_TO_IDLE = 2;
  private static final double LEAST_RATE_TO_SEMAPHORE = 0.95;
  private static final double BETTER_BY = 0.5;

  private final ShopResults shop;
  private final List<Load> loads;
  private int judged;
  private int missed;

  private ShopTargets(Results results) {
    shop = new ShopResults(results);
    loads =
        Arrays.stream(Arrivals.values())
            .flatMap(arrivals -> Load.floods(arrivals).stream())
            .filter(load -> shop.has(load, DUPPY))
            .toList();
  }

  /** Leaves out each ratio for which a contender was not measured. */
  public static String of(Results results) {
    ShopTargets targets = new ShopTargets(results);
    String tables = targets.againstTheBestSemaphore() + targets.allThreeTogether();
    return targets.judged == 0
        ? ""
        : "Duppy meets %d of these %d targets, and is short of %d.\n%s"
            .formatted(targets.judged - targets.missed, targets.judged, targets.missed, tables);
  }

  private String againstTheBestSemaphore() {
    List<List<String>> lines = new ArrayList<>();
    lines.add(
        List.of(
            "Load",
            "Best semaphore",
            "p99 to its p99, at most " + Tables.plain(MOST_P99_TO_SEMAPHORE),
            "Rate to its rate, at least " + Tables.plain(LEAST_RATE_TO_SEMAPHORE),
            "p99 to idle, at most " + Tables.plain(MOST_P99_TO_IDLE),
            "Mean GC pause, ms"));
    for (Load load : loads) {
      String best = shop.bestSemaphore(load).orElse(null);
      Load idle = Load.idle(load.database());
      double pause = shop.figure(load, DUPPY, Metric.GC_PAUSE).orElse(0.0);
      lines.add(
          List.of(
              load.name(),
              best == null ? "" : ShopResults.sizeOf(best),
              best == null ? "" : atMost(MOST_P99_TO_SEMAPHORE, p99To(load, best)),
              best == null ? "" : atLeast(LEAST_RATE_TO_SEMAPHORE, rateTo(load, best)),
              shop.has(idle, DUPPY)
                  ? atMost(MOST_P99_TO_IDLE, shop.p99(load, DUPPY) / shop.p99(idle, DUPPY))
                  : "",
              pause == 0 ? "none" : Tables.number(pause)));
    }
    return "\n" + Tables.table(lines);
  }

  private String allThreeTogether() {
    List<Load> mixed = loads.stream().filter(Load::isMixed).toList();
    List<List<String>> lines = new ArrayList<>();
    lines.add(Tables.line("Against", mixed.stream().map(Load::name)));
    for (String rival :
        Stream.concat(ShopResults.SEMAPHORES.stream(), Stream.of(ShopResults.NETFLIX)).toList()) {
      if (mixed.stream().anyMatch(load -> shop.has(load, rival))) {
        lines.add(Tables.line("`" + rival + "`", mixed.stream().map(load -> beats(load, rival))));
      }
    }
    return lines.size() == 1
        ? ""
        : """

        With all three routes together, Duppy should have at most half of each rival's p99 or one and a half times its rate,
        and be no worse on the other. A cell gives Duppy's p99 and then its rate, as ratios to the rival's.

        """
            + Tables.table(lines);
  }

  private String beats(Load load, String rival) {
    if (!shop.has(load, rival)) {
      return "";
    }
    double p99 = p99To(load, rival);
    double rate = rateTo(load, rival);
    return judge(
        ratio(p99) + ", " + ratio(rate),
        (p99 <= 1 - BETTER_BY && rate >= 1) || (rate >= 1 + BETTER_BY && p99 <= 1));
  }

  private double p99To(Load load, String rival) {
    return shop.p99(load, DUPPY) / shop.p99(load, rival);
  }

  private double rateTo(Load load, String rival) {
    double own = shop.rate(load, DUPPY);
    double other = shop.rate(load, rival);
    return own == other ? 1 : own / other;
  }

  private String atMost(double bound, double ratio) {
    return judge(ratio(ratio), ratio <= bound);
  }

  private String atLeast(double bound, double ratio) {
    return judge(ratio(ratio), ratio >= bound);
  }

  private String judge(String figures, boolean met) {
    judged++;
    missed += met ? 0 : 1;
    return met ? figures : "**" + figures + ": short**";
  }

  private static String ratio(double value) {
    if (Double.isInfinite(value)) {
      return "∞";
    }
    return value > 0 && value < 0.01 ? "< 0.01" : String.format(Locale.ROOT, "%,.2f", value);
  }
}
