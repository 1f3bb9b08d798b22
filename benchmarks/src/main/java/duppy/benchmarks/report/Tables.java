package duppy.benchmarks.report;

import duppy.benchmarks.harness.Case;
import duppy.benchmarks.harness.Contender;
import duppy.benchmarks.harness.Metric;
import duppy.benchmarks.harness.Row;
import duppy.benchmarks.harness.Sample;
import duppy.benchmarks.harness.Target;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Results as Markdown, padded so that it also reads well in a terminal. */
public final class Tables {
  static final String STARVED = "starved";

  private Tables() {}

  /** Each contender's figures, with the least and the greatest round. */
  public static String figures(Outcome outcome) {
    List<Metric> metrics = outcome.series().stream().map(Series::metric).distinct().toList();
    List<List<String>> lines = new ArrayList<>();
    lines.add(line("Contender", metrics.stream().map(metric -> metric.label + ", " + metric.unit)));
    for (String contender : outcome.contenders()) {
      Stream<String> cells =
          metrics.stream()
              .map(metric ->
                  Series.find(outcome.series(), contender, metric).map(Tables::spread).orElse(""));
      lines.add(line(contender, cells));
    }
    return "**%s: %s** (%d %s)\n\n%s"
        .formatted(
            outcome.benchmark(),
            outcome.work(),
            outcome.rounds(),
            outcome.rounds() == 1 ? "round" : "rounds",
            table(lines));
  }

  /** One contender's figures in a line, to show how far a long run has got. */
  public static String progress(Sample round) {
    return round.figures().entrySet().stream()
        .map(each -> each.getKey().label + " " + number(each.getValue()))
        .collect(Collectors.joining(", "));
  }

  public static String targets(Results results, List<Row> rows) {
    List<List<String>> lines = new ArrayList<>();
    lines.add(
        List.of("Benchmark", "Case", "Figure", "Duppy", "Against", "Result", "Target", "Verdict"));
    for (Row row : rows) {
      for (Case work : row.cases()) {
        results
            .find(row.name(), work.name())
            .ifPresent(outcome ->
                outcome.verdictsOn(work).forEach(verdict -> lines.add(line(outcome, verdict))));
      }
    }
    return lines.size() == 1 ? "" : table(lines);
  }

  private static List<String> line(Outcome outcome, Verdict verdict) {
    Target target = verdict.target();
    String subject = target.subject().equals(Contender.DUPPY) ? "" : " (" + target.subject() + ")";
    String bound = plain(target.bound());
    String result = number(verdict.value());
    return List.of(
        outcome.benchmark(),
        outcome.work(),
        target.metric().label + ", " + target.metric().unit,
        number(verdict.own()) + subject,
        verdict.peer() == null ? "" : number(verdict.peers()) + " (" + verdict.peer() + ")",
        switch (target.rule()) {
          case RATE_AT_LEAST -> result + " × the rate";
          case RATIO_AT_MOST, RATIO_BELOW -> result + " ×";
          case EXCESS_AT_MOST -> result + " more";
          case AT_MOST, AT_LEAST -> result;
        },
        switch (target.rule()) {
          case RATE_AT_LEAST, AT_LEAST -> "≥ " + bound;
          case RATIO_BELOW -> "< " + bound;
          case RATIO_AT_MOST, EXCESS_AT_MOST, AT_MOST -> "≤ " + bound;
        },
        verdict.met() ? "met" : "**short**");
  }

  static List<String> line(String first, Stream<String> rest) {
    return Stream.concat(Stream.of(first), rest).toList();
  }

  private static String spread(Series series) {
    String value = number(series.value());
    if (series.metric() == Metric.TICKS) {
      return String.format(Locale.ROOT, "%,.0f", series.value());
    }
    return series.rounds().size() == 1 || !Double.isFinite(series.min())
        ? value
        : value + " (" + number(series.min()) + " to " + number(series.max()) + ")";
  }

  static String plain(double bound) {
    return BigDecimal.valueOf(bound).stripTrailingZeros().toPlainString();
  }

  /** Three significant digits. Only a starved tick's lateness, or its ratio, is not finite. */
  static String number(double value) {
    if (!Double.isFinite(value)) {
      return STARVED;
    }
    if (value == 0) {
      return "0";
    }
    BigDecimal rounded = BigDecimal.valueOf(value).round(new MathContext(3));
    int decimals = Math.clamp(3L - rounded.precision() + rounded.scale(), 0, 5);
    return String.format(Locale.ROOT, "%,." + decimals + "f", rounded);
  }

  static String table(List<List<String>> lines) {
    int[] widths = new int[lines.getFirst().size()];
    Arrays.setAll(
        widths,
        column -> lines.stream().mapToInt(line -> line.get(column).length()).max().orElseThrow());
    List<List<String>> all = new ArrayList<>(lines);
    all.add(1, Arrays.stream(widths).mapToObj("-"::repeat).toList());
    StringBuilder text = new StringBuilder();
    for (List<String> line : all) {
      for (int column = 0; column < widths.length; column++) {
        String cell = line.get(column);
        text.append("| ").append(cell).repeat(' ', widths[column] - cell.length() + 1);
      }
      text.append("|\n");
    }
    return text.toString();
  }
}
