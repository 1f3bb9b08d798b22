package duppy.benchmarks.report;

import duppy.benchmarks.harness.Contender;
import duppy.benchmarks.harness.Metric;
import java.util.List;
import java.util.Locale;

/**
 * The shop under overload as an SVG: for each case and contender, a bar for the urgent requests'
 * p99 and one for the rate of reports. Like {@link TickChart}, it shows on both white and black.
 */
final class WebChart {
  private static final String GREY = "#778089";
  private static final String BLUE = "#2f81f7";
  private static final int LATENCY_LEFT = 150;
  private static final int RATE_LEFT = 500;
  private static final int LONGEST_BAR = 230;
  private static final int TOP = 60;
  private static final int LINE_HEIGHT = 24;
  private static final int GAP = 12;

  private final StringBuilder svg = new StringBuilder();
  private final double slowestMillis;
  private final double bestRate;
  private int y = TOP;

  private WebChart(List<Outcome> cases) {
    slowestMillis = greatest(cases, Metric.URGENT_P99);
    bestRate = greatest(cases, Metric.BULK_REQUESTS);
  }

  static String of(List<Outcome> cases) {
    WebChart chart = new WebChart(cases);
    cases.forEach(chart::draw);
    return chart.framed();
  }

  private static double greatest(List<Outcome> cases, Metric metric) {
    return cases.stream()
        .flatMap(outcome -> outcome.series().stream())
        .filter(series -> series.metric() == metric)
        .mapToDouble(Series::value)
        .max()
        .orElseThrow();
  }

  private void draw(Outcome outcome) {
    y += LINE_HEIGHT;
    add("<text x='10' y='%d' font-weight='bold'>%s</text>", y, escaped(outcome.work()));
    for (String contender : outcome.contenders()) {
      y += LINE_HEIGHT;
      boolean ours = contender.equals(Contender.DUPPY);
      add("<g fill='%s' font-weight='%s'>", ours ? BLUE : GREY, ours ? "bold" : "normal");
      add(
          "<text x='%d' y='%d' text-anchor='end'>%s</text>",
          LATENCY_LEFT - GAP, y, escaped(contender));
      drawBar(LATENCY_LEFT, figure(outcome, contender, Metric.URGENT_P99), slowestMillis, " ms");
      drawBar(RATE_LEFT, figure(outcome, contender, Metric.BULK_REQUESTS), bestRate, "");
      add("</g>");
    }
    y += GAP;
  }

  private static double figure(Outcome outcome, String contender, Metric metric) {
    return Series.find(outcome.series(), contender, metric).orElseThrow().value();
  }

  private void drawBar(int left, double value, double greatest, String unit) {
    double width = Math.max(1, LONGEST_BAR * value / greatest);
    add("<rect x='%d' y='%d' width='%.1f' height='14'/>", left, y - 12, width);
    add("<text x='%.1f' y='%d'>%s</text>", left + width + 8, y, Tables.number(value) + unit);
  }

  private String framed() {
    return """
    <svg xmlns="http://www.w3.org/2000/svg" width="790" height="%1$s" viewBox="0 0 790 %1$s" role="img"
         font-family="system-ui, sans-serif" font-size="14" fill="%2$s">
    <title>An overloaded Spring Boot shop, on Duppy and on its peers</title>
    <text x="10" y="22" font-size="17" font-weight="bold">How long does a price take while reports overload a Spring Boot shop?</text>
    <text x="%3$s" y="54">Latency of a price, p99: shorter is better</text>
    <text x="%4$s" y="54">Reports a second: longer is better</text>
    %5$s</svg>
    """
        .formatted(y, GREY, LATENCY_LEFT, RATE_LEFT, svg);
  }

  private static String escaped(String text) {
    return text.replace("&", "&amp;").replace("<", "&lt;");
  }

  @SuppressWarnings("AnnotateFormatMethod")
  private void add(String format, Object... values) {
    svg.append(String.format(Locale.ROOT, format, values)).append('\n');
  }
}
