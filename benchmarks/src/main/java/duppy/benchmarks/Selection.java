package duppy.benchmarks;

import duppy.benchmarks.harness.Case;
import duppy.benchmarks.harness.Contender;
import duppy.benchmarks.harness.Row;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The part of the catalog that the command line asks for. An empty list asks for all. */
record Selection(List<String> names, List<String> cases, List<String> contenders) {
  List<Row> from(List<Row> catalog) {
    requireKnown("benchmark", names, catalog.stream().map(Row::name));
    List<Row> rows = catalog.stream().filter(row -> isNamed(names, row.name())).toList();
    List<Case> offered = rows.stream().flatMap(row -> row.cases().stream()).toList();
    for (String part : cases) {
      if (offered.stream().noneMatch(work -> hasPart(work, part))) {
        throw unknown("case", part, offered.stream().map(Case::name).toList());
      }
    }
    requireKnown(
        "contender",
        contenders,
        offered.stream()
            .filter(this::wants)
            .flatMap(work -> work.contenders().stream())
            .map(Contender::name));
    return rows.stream().map(this::narrow).filter(row -> !row.cases().isEmpty()).toList();
  }

  private Row narrow(Row row) {
    return new Row(
        row.name(),
        row.tools(),
        row.cases().stream()
            .filter(this::wants)
            .map(this::narrow)
            .filter(work -> !work.contenders().isEmpty())
            .toList());
  }

  private Case narrow(Case work) {
    return work.among(
        work.contenders().stream().filter(each -> isNamed(contenders, each.name())).toList());
  }

  private boolean wants(Case work) {
    return cases.isEmpty() || cases.stream().anyMatch(part -> hasPart(work, part));
  }

  /** Matches whole words, so that "1" finds "1 connection" and not "10000 connections". */
  private static boolean hasPart(Case work, String part) {
    return words(work.name()).contains(words(part));
  }

  private static boolean isNamed(List<String> wanted, String name) {
    return wanted.isEmpty() || wanted.stream().anyMatch(each -> words(each).equals(words(name)));
  }

  private static String words(String text) {
    return (" " + text.toLowerCase(Locale.ROOT) + " ").replaceAll("[\\s,_-]+", " ");
  }

  private static void requireKnown(String kind, List<String> wanted, Stream<String> offered) {
    List<String> known = offered.toList();
    for (String each : wanted) {
      if (known.stream().noneMatch(name -> isNamed(List.of(each), name))) {
        throw unknown(kind, each, known);
      }
    }
  }

  private static IllegalArgumentException unknown(String kind, String name, List<String> known) {
    String choices = known.stream().distinct().collect(Collectors.joining("; "));
    return new IllegalArgumentException(
        "There is no " + kind + " \"" + name + "\". Choose from: " + choices + ".");
  }
}
