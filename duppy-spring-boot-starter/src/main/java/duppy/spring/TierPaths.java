package duppy.spring;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.servlet.http.HttpServletRequest;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.http.server.PathContainer;
import org.springframework.web.util.ServletRequestPathUtils;
import org.springframework.web.util.UriUtils;
import org.springframework.web.util.pattern.PathPattern;
import org.springframework.web.util.pattern.PathPatternParser;
import org.springframework.web.util.pattern.PatternParseException;

/**
 * Finds the tier whose paths have a request's. As in the router, the most specific pattern wins.
 */
final class TierPaths {
  private record Rule(PathPattern pattern, TierDefinition tier) {}

  private final List<Rule> rules = new ArrayList<>();

  TierPaths(List<TierDefinition> tiers, PathPatternParser parser) {
    for (TierDefinition tier : tiers) {
      tier.paths().forEach(path -> add(parse(path, tier, parser), tier));
    }
    rules.sort(Comparator.comparing(Rule::pattern, PathPattern.SPECIFICITY_COMPARATOR));
  }

  /** Returns the one that the router has. */
  static PathPatternParser parserOf(ApplicationContext context) {
    return context
        .getBeanProvider(PathPatternParser.class)
        .getIfUnique(() -> PathPatternParser.defaultInstance);
  }

  private static PathPattern parse(String path, TierDefinition tier, PathPatternParser parser) {
    String mend =
        "Write patterns as in @RequestMapping, with commas between: /report/**, /item/{id}.";
    // Such a pattern parses, and matches nothing that was meant.
    if (path.matches(".*(://|\\s|\\\\(?![^{]*})|[^/]\\*\\*|\\*\\*[^/]|\\?.*=).*")) {
      throw tier.invalid("paths", path, mend);
    }
    try {
      return parser.parse(parser.initFullPathPattern(path));
    } catch (PatternParseException invalid) {
      throw tier.invalid("paths", path, invalid.getMessage() + ". " + mend);
    }
  }

  private void add(PathPattern pattern, TierDefinition tier) {
    for (Rule rule : rules) {
      if (rule.pattern.equals(pattern) && !rule.tier.equals(tier)) {
        throw tier.invalid(
            "paths", pattern, "The tier " + rule.tier.name() + " has it too. Remove it from one.");
      }
    }
    rules.add(new Rule(pattern, tier));
  }

  /** A pattern may start at the servlet's root, as a route does, or at the application's. */
  @Nullable TierDefinition find(HttpServletRequest request) {
    if (rules.isEmpty()) {
      return null;
    }
    String servlet = request.getServletPath();
    String inServlet = request.getPathInfo();
    PathContainer routed =
        ServletRequestPathUtils.hasCachedPath(request)
            ? routerPath(request)
            : pathOf(inServlet == null ? servlet : inServlet);
    PathContainer whole = inServlet == null ? routed : pathOf(servlet + inServlet);
    for (Rule rule : rules) {
      if (rule.pattern.matches(routed) || rule.pattern.matches(whole)) {
        return rule.tier;
      }
    }
    return null;
  }

  /** It is text if the application has the router use Ant's patterns. */
  private static PathContainer routerPath(HttpServletRequest request) {
    Object path = ServletRequestPathUtils.getCachedPath(request);
    return path instanceof PathContainer parsed ? parsed : pathOf(path.toString());
  }

  private static PathContainer pathOf(String decoded) {
    return PathContainer.parsePath(UriUtils.encodePath(decoded, UTF_8));
  }
}
