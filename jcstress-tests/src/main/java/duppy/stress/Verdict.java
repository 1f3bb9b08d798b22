package duppy.stress;

import duppy.stress.race.Control;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.openjdk.jcstress.infra.Status;
import org.openjdk.jcstress.infra.collectors.TestResult;

/**
 * What one test showed. jcstress itself exits with 0 when it has skipped a test, so its results are
 * judged here.
 *
 * @param problem why the test counts as failed, or empty if it passed
 */
record Verdict(String test, long samples, String outcomes, String problem) {
  static final String CONTROL = Control.class.getName();

  static Verdict of(String test, Collection<TestResult> all) {
    List<TestResult> results =
        all.stream().filter(result -> result.getName().equals(test)).toList();
    Map<String, Long> counts = new TreeMap<>();
    for (TestResult result : results) {
      result.getStateKeys().forEach(key -> counts.merge(key, result.getCount(key), Long::sum));
    }
    long samples = counts.values().stream().mapToLong(Long::longValue).sum();
    String outcomes =
        counts.entrySet().stream()
            .map(count -> "[" + count.getKey() + "] " + count.getValue())
            .collect(Collectors.joining("  "));
    return new Verdict(test, samples, outcomes, problemOf(test, results, samples));
  }

  private static String problemOf(String test, List<TestResult> results, long samples) {
    for (TestResult result : results) {
      if (result.status() != Status.NORMAL) {
        return result.status()
            + ": "
            + String.join("\n    ", result.getMessages())
            + String.join("\n    ", result.getVmErr());
      }
    }
    if (samples == 0) {
      return "It was skipped. Two actors need two cores.";
    }
    List<String> forbidden =
        results.stream().flatMap(result -> result.grading().failureMessages.stream()).toList();
    if (test.equals(CONTROL)) {
      return forbidden.isEmpty()
          ? "Its known race was not caught, so this run proves nothing. Free two cores."
          : "";
    }
    return String.join("\n    ", forbidden);
  }

  boolean passed() {
    return problem.isEmpty();
  }

  @Override
  public String toString() {
    String word = !passed() ? "FAILED" : test.equals(CONTROL) ? "caught" : "ok";
    String line = "%-6s %-38s %s".formatted(word, Suite.shortName(test), outcomes);
    return passed() ? line : line + "\n    " + problem;
  }
}
