package duppy.benchmarks.web.beans;

import duppy.spring.TierResolver;
import jakarta.servlet.http.HttpServletRequest;

/** Overrules the shop's one {@code @Tier}, as if it had only added the dependency. */
public final class NothingMarked implements TierResolver {
  @Override
  public String tierOf(HttpServletRequest request) {
    return "normal";
  }
}
