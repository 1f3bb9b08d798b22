package duppy.spring;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Compares a tier's path pattern with the application's routes, segment by segment. */
record RoutePatterns(Set<String> routes) {
  /** Shorter words are a slip away from too many others. */
  private static final int SHORTEST_WORD = 4;

  /** In doubt it says yes. */
  boolean mayMatch(String pattern) {
    return routes.stream().anyMatch(route -> overlap(segmentsOf(pattern), segmentsOf(route)));
  }

  /** Returns a pattern that matches a route, and differs from this by a slip in one word. */
  Optional<String> correctionOf(String pattern) {
    List<String> typed = segmentsOf(pattern);
    for (String route : routes) {
      List<String> known = segmentsOf(route);
      for (int i = 0; i < Math.min(typed.size(), known.size()); i++) {
        List<String> corrected = new ArrayList<>(typed);
        corrected.set(i, known.get(i));
        if (isSlip(typed.get(i), known.get(i)) && overlap(corrected, known)) {
          return Optional.of(String.join("/", corrected));
        }
      }
    }
    return Optional.empty();
  }

  /** Returns the start of a pattern, up to its first segment with a wildcard. */
  static String fixedPartOf(String pattern) {
    return segmentsOf(pattern).stream()
        .takeWhile(RoutePatterns::isWord)
        .collect(Collectors.joining("/"));
  }

  private static List<String> segmentsOf(String pattern) {
    return List.of(pattern.split("/", -1));
  }

  private static boolean overlap(List<String> a, List<String> b) {
    for (int i = 0; i < Math.max(a.size(), b.size()); i++) {
      if (takesRest(a, i) || takesRest(b, i)) {
        return true;
      }
      if (i == a.size()
          || i == b.size()
          || (isWord(a.get(i)) && isWord(b.get(i)) && !a.get(i).equals(b.get(i)))) {
        return false;
      }
    }
    return true;
  }

  private static boolean takesRest(List<String> segments, int index) {
    return index < segments.size()
        && (segments.get(index).equals("**") || segments.get(index).startsWith("{*"));
  }

  private static boolean isWord(String segment) {
    return segment.chars().noneMatch(each -> "*?{}".indexOf(each) >= 0);
  }

  /** The case of letters, or one letter that is added, missing, wrong or swapped with the next. */
  private static boolean isSlip(String typed, String known) {
    String a = typed.toLowerCase(Locale.ROOT);
    String b = known.toLowerCase(Locale.ROOT);
    // Another number, as in /v2 or /2026, is another route.
    if (!(a + b).matches("[\\p{L}_.-]+") || b.length() < SHORTEST_WORD) {
      return false;
    }
    int at = Arrays.mismatch(a.toCharArray(), b.toCharArray());
    if (at < 0 || at == a.length() || at == b.length()) {
      return Math.abs(a.length() - b.length()) <= 1;
    }
    String restOfA = a.substring(at + 1);
    String restOfB = b.substring(at + 1);
    return restOfA.equals(restOfB)
        || restOfA.equals(b.substring(at))
        || restOfB.equals(a.substring(at))
        || (!restOfA.isEmpty()
            && b.substring(at)
                .equals("" + restOfA.charAt(0) + a.charAt(at) + restOfA.substring(1)));
  }
}
