package duppy.benchmarks.report;

import duppy.benchmarks.harness.Contender;
import duppy.benchmarks.harness.Metric;
import duppy.benchmarks.harness.Sample;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;

/**
 * Tick lateness as an SVG: for each contender, a bar from p50 to p99 on a logarithmic axis. It has
 * no background, and only mid-tones, which show on both white and black.
 */
final class TickChart {
  private static final String GREY = "#778089";
  private static final String BLUE = "#2f81f7";
  private static final List<String> DECADES =
      List.of("1 µs", "10 µs", "100 µs", "1 ms", "10 ms", "100 ms", "1 s", "10 s");
  private static final int LEFT = 170;
  private static final int TOP = 80;
  private static final int DECADE_WIDTH = 80;
  private static final int LINE_HEIGHT = 30;

  private record Bar(String contender, double p50Micros, double p99Micros) {}

  private final StringBuilder svg = new StringBuilder();

  private TickChart() {}

  static String of(Outcome tick) {
    List<Bar> bars =
        tick.contenders().stream()
            .map(
                name -> new Bar(name, tick.figure(name, Metric.P50), tick.figure(name, Metric.P99)))
            .sorted(Comparator.comparingDouble(Bar::p99Micros))
            .toList();
    return new TickChart().draw(bars);
  }

  private String draw(List<Bar> bars) {
    int bottom = TOP + bars.size() * LINE_HEIGHT;
    svg.append(
        """
        <svg xmlns="http://www.w3.org/2000/svg" width="790" height="%s" viewBox="0 0 790 %s" role="img"
             font-family="system-ui, sans-serif" font-size="14" fill="%s">
        <title>Lateness of a 5 ms tick beside bulk work, for Duppy and its peers</title>
        <text x="10" y="22" font-size="17" font-weight="bold">How late is a 5 ms tick beside 2,000 tasks of 50 µs?</text>
        <text x="10" y="44">From the median (ring) to the 99th percentile (dot, labelled). Logarithmic scale; left is better.</text>
        <text x="10" y="64">On Duppy a tick waits for a task in progress, so longer tasks make it later.</text>
        """
            .formatted(bottom + 30, bottom + 30, GREY));
    for (int decade = 0; decade < DECADES.size(); decade++) {
      int x = LEFT + decade * DECADE_WIDTH;
      add("<path d='M%d %dV%d' stroke='%s' stroke-opacity='0.25'/>", x, TOP, bottom, GREY);
      add(
          "<text x='%d' y='%d' text-anchor='middle'>%s</text>",
          x, bottom + 20, DECADES.get(decade));
    }
    for (int i = 0; i < bars.size(); i++) {
      draw(bars.get(i), TOP + i * LINE_HEIGHT + LINE_HEIGHT / 2);
    }
    return svg.append("</svg>\n").toString();
  }

  private void draw(Bar bar, int y) {
    boolean ours = bar.contender().equals(Contender.DUPPY);
    String colour = ours ? BLUE : GREY;
    String name = bar.contender().replace("&", "&amp;").replace("<", "&lt;");
    add("<g fill='%s' font-weight='%s'>", colour, ours ? "bold" : "normal");
    add("<text x='%d' y='%d' text-anchor='end'>%s</text>", LEFT - 14, y + 5, name);
    if (bar.p99Micros() == Sample.STARVED) {
      add(
          "<text x='%d' y='%d' font-style='italic'>%s: no tick ran beside the tasks</text>",
          LEFT + 12, y + 5, Tables.STARVED);
    } else {
      drawRange(bar, y, colour);
    }
    add("</g>");
  }

  private void drawRange(Bar bar, int y, String colour) {
    double from = x(bar.p50Micros());
    double to = x(bar.p99Micros());
    add(
        "<path d='M%.1f %dH%.1f' stroke='%s' stroke-width='3'/>",
        Math.min(from + 5, to), y, to, colour);
    add(
        "<circle cx='%.1f' cy='%d' r='5' fill='none' stroke='%s' stroke-width='2'/>",
        from, y, colour);
    add("<circle cx='%.1f' cy='%d' r='6'/>", to, y);
    add("<text x='%.1f' y='%d'>%s</text>", to + 12, y + 5, time(bar.p99Micros()));
  }

  private static double x(double micros) {
    return LEFT + DECADE_WIDTH * Math.clamp(Math.log10(micros), 0, DECADES.size() - 1);
  }

  private static String time(double micros) {
    if (micros < 1e3) {
      return Tables.number(micros) + " µs";
    }
    return micros < 1e6 ? Tables.number(micros / 1e3) + " ms" : Tables.number(micros / 1e6) + " s";
  }

  @SuppressWarnings("AnnotateFormatMethod")
  private void add(String format, Object... values) {
    svg.append(String.format(Locale.ROOT, format, values)).append('\n');
  }
}
