package duppy.benchmarks.report;

import static duppy.benchmarks.report.ShopResults.DUPPY;

import duppy.benchmarks.web.Load;
import duppy.benchmarks.web.ShopKind;
import duppy.benchmarks.web.WebRow;
import java.util.List;
import java.util.Locale;

/**
 * The shop under overload as an SVG: for each load and contender, a bar for the prices' p99 and one
 * for the rate of reports. Like {@link TickChart}, it shows on both white and black.
 */
final class WebChart {
  private static final String GREY = "#778089";
  private static final String BLUE = "#2f81f7";
  private static final int LATENCY_LEFT = 230;
  private static final int RATE_LEFT = 550;
  private static final int LONGEST_BAR = 190;
  private static final int TOP = 56;
  private static final int LINE_HEIGHT = 20;
  private static final int GAP = 10;

  /** Longer bars are cut, since one of seconds would shrink all the others to nothing. */
  private static final double LONGEST_MILLIS = 100;

  private static final double REFUSAL_MILLIS = WebRow.REFUSAL_COST.toMillis();

  private record Bar(String label, String contender) {}

  private final StringBuilder svg = new StringBuilder();
  private final ShopResults shop;
  private int y = TOP;

  private WebChart(ShopResults shop) {
    this.shop = shop;
  }

  static String of(ShopResults shop, List<Load> loads) {
    WebChart chart = new WebChart(shop);
    loads.forEach(chart::draw);
    return chart.framed(loads.getFirst());
  }

  private void draw(Load load) {
    String best = shop.bestSemaphore(load).orElseThrow();
    String single = shop.bestSingleSemaphore().orElseThrow();
    List<Bar> bars =
        List.of(
            new Bar("Duppy, nothing tuned", DUPPY),
            new Bar("Best semaphore here (" + ShopResults.sizeOf(best) + ")", best),
            new Bar("Best semaphore for all (" + ShopResults.sizeOf(single) + ")", single),
            new Bar("Netflix's adaptive limiter", ShopResults.NETFLIX),
            new Bar("Plain virtual threads", ShopKind.VIRTUAL_THREADS.contender()));
    double highestRate =
        bars.stream().mapToDouble(bar -> shop.rate(load, bar.contender)).max().orElseThrow();
    y += LINE_HEIGHT + GAP;
    add("<text x='10' y='%d' font-weight='bold'>%s</text>", y, load.label());
    for (Bar bar : bars) {
      y += LINE_HEIGHT;
      boolean ours = bar.contender.equals(DUPPY);
      add("<g fill='%s' font-weight='%s'>", ours ? BLUE : GREY, ours ? "bold" : "normal");
      add("<text x='%d' y='%d' text-anchor='end'>%s</text>", LATENCY_LEFT - GAP, y, bar.label);
      double p99 = shop.p99(load, bar.contender);
      double rate = shop.rate(load, bar.contender);
      drawBar(LATENCY_LEFT, p99 / LONGEST_MILLIS, latency(load, bar.contender));
      drawBar(RATE_LEFT, rate / highestRate, Headlines.rough(rate));
      add("</g>");
    }
  }

  /** Where refusals set the percentile, its figure is only the second that each is charged. */
  private String latency(Load load, String contender) {
    double p99 = shop.p99(load, contender);
    return shop.refused(load, contender) > 0 && p99 >= REFUSAL_MILLIS
        ? "some refused"
        : Headlines.rough(p99) + " ms";
  }

  /** A bar that is cut ends in an arrow. */
  private void drawBar(int left, double share, String figure) {
    double width = Math.clamp(LONGEST_BAR * share, 1, LONGEST_BAR);
    add("<rect x='%d' y='%d' width='%.1f' height='14'/>", left, y - 12, width);
    if (share > 1) {
      add("<path d='M%d %dl12 7l-12 7z'/>", left + LONGEST_BAR + 3, y - 12);
      width += 15;
    }
    add("<text x='%.1f' y='%d'>%s</text>", left + width + 6, y, figure);
  }

  private String framed(Load first) {
    return """
    <svg xmlns="http://www.w3.org/2000/svg" width="790" height="%1$s" viewBox="0 0 790 %1$s" role="img"
         font-family="system-ui, sans-serif" font-size="14" fill="%2$s">
    <title>A Spring Boot shop on %6$s under four floods of reports, on Duppy and on its peers</title>
    <text x="10" y="22" font-size="17" font-weight="bold">How long does a price take while reports flood a Spring Boot shop?</text>
    <text x="%3$s" y="54">A price at p99: shorter is better</text>
    <text x="%4$s" y="54">Reports a second: longer is better</text>
    %5$s</svg>
    """
        .formatted(y + GAP, GREY, LATENCY_LEFT, RATE_LEFT, svg, first.database());
  }

  @SuppressWarnings("AnnotateFormatMethod")
  private void add(String format, Object... values) {
    svg.append(String.format(Locale.ROOT, format, values)).append('\n');
  }
}
