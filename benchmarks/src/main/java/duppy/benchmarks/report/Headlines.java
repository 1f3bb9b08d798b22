package duppy.benchmarks.report;

import static duppy.benchmarks.harness.Contender.DUPPY;

import duppy.benchmarks.harness.Metric;
import duppy.benchmarks.web.Database;
import duppy.benchmarks.web.Load;
import duppy.benchmarks.web.Load.Arrivals;
import duppy.benchmarks.web.ShopKind;
import duppy.benchmarks.web.WebRow;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** The README's paragraphs of figures. Their words hold whichever contender is ahead. */
record Headlines(Results results) {
  /** The loads of the README's paragraph and of its chart. */
  static final List<Load> SHOP_LOADS = Load.floods(Database.POSTGRESQL, Arrivals.LOOPING);

  /** Returns nothing unless the loads and the idle shop were measured. */
  String shop() {
    ShopResults shop = new ShopResults(results);
    Load idle = Load.idle(Database.POSTGRESQL);
    if (!shop.isComplete(SHOP_LOADS) || !shop.has(idle, DUPPY)) {
      return "";
    }
    String single = shop.bestSingleSemaphore().orElseThrow();
    return """
    While %d clients flood [the shop](docs/benchmarks.md#the-shop) with reports, a price takes %s ms at the 99th percentile.
    It takes %s ms in an idle shop, %s ms without the JVM flag, and %s ms on plain virtual threads.
    Behind a semaphore that is sized anew for each flood it takes %s ms, and Duppy serves %s times as many reports.
    Behind the best single size it takes %s ms, and Duppy serves %s times as many.
    """
        .formatted(
            WebRow.LOOPING_CLIENTS,
            overLoads(load -> shop.p99(load, DUPPY)),
            rough(shop.p99(idle, DUPPY)),
            overLoads(load -> shop.p99(load, ShopKind.DUPPY_NO_FLAG.contender())),
            overLoads(load -> shop.p99(load, ShopKind.VIRTUAL_THREADS.contender())),
            overLoads(load -> shop.p99(load, shop.bestSemaphore(load).orElseThrow())),
            overLoads(load ->
                shop.rate(load, DUPPY) / shop.rate(load, shop.bestSemaphore(load).orElseThrow())),
            overLoads(load -> shop.p99(load, single)),
            overLoads(load -> shop.rate(load, DUPPY) / shop.rate(load, single)));
  }

  /** Returns nothing unless each row that it quotes was measured. */
  String speed() {
    Optional<Outcome> tick = results.of("tick").findFirst();
    Optional<Outcome> sockets = results.find("tick-sockets", "10000 connections");
    if (tick.isEmpty()
        || sockets.isEmpty()
        || Stream.of("sockets", "execute", "threads", "radio")
            .anyMatch(row -> results.of(row).findAny().isEmpty())) {
      return "";
    }
    return """
    On cores kept full by 2,000 bulk tasks of 50 µs, a 5 ms tick is %s ms late at the 99th percentile. It waits for the
    task in progress, so longer tasks make it later. It is %s ms late on Netty, and %s ms on a thread of its own. On the thread
    that serves 10,000 saturated connections it is %s ms late, against %s ms on Netty NIO and %s ms on a tuned native transport.

    Order has a price. A request on a socket takes %s times the CPU that it does on Netty's native transport, and an
    empty task %s times as long as on Netty NIO. Ranked threads take %s times as long as plain virtual threads to
    start, take turns or sleep. The radio needs %s times the CPU of Icecast.
    """
        .formatted(
            lateness(tick.get(), DUPPY),
            lateness(tick.get(), "netty-nio"),
            lateness(tick.get(), "dedicated-thread"),
            lateness(sockets.get(), DUPPY),
            lateness(sockets.get(), "netty-nio"),
            lateness(sockets.get(), "netty-epoll-16"),
            ratios("sockets", Metric.REQUEST_CPU, "netty-epoll"),
            ratios("execute", Metric.TIME, "netty-nio"),
            ratios("threads", Metric.TIME, "virtual-threads"),
            ratios("radio", Metric.CPU, "icecast"));
  }

  private static String lateness(Outcome outcome, String contender) {
    return rough(outcome.figure(contender, Metric.P99) / 1e3);
  }

  private String ratios(String row, Metric metric, String peer) {
    return range(
        results
            .of(row)
            .mapToDouble(outcome -> outcome.figure(DUPPY, metric) / outcome.figure(peer, metric))
            .summaryStatistics());
  }

  private static String overLoads(ToDoubleFunction<Load> figure) {
    return range(SHOP_LOADS.stream().mapToDouble(figure).summaryStatistics());
  }

  private static String range(DoubleSummaryStatistics figures) {
    String least = rough(figures.getMin());
    String most = rough(figures.getMax());
    return least.equals(most) ? least : least + " to " + most;
  }

  /** Two significant digits. */
  static String rough(double value) {
    if (!Double.isFinite(value)) {
      return "∞";
    }
    BigDecimal rounded = BigDecimal.valueOf(value).round(new MathContext(2));
    return String.format(Locale.ROOT, "%,." + Math.max(0, rounded.scale()) + "f", rounded);
  }
}
