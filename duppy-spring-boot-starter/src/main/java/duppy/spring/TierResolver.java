package duppy.spring;

import jakarta.servlet.http.HttpServletRequest;
import org.jspecify.annotations.Nullable;

/**
 * A bean that chooses a request's tier, ahead of {@link Tier} and the tiers' paths. Of several, the
 * first in their order that names a tier decides. Actuator's health is always {@code critical}.
 */
@FunctionalInterface
public interface TierResolver {
  /**
   * {@return the name of a tier, or null to leave the choice to others} It is called before the
   * request's gate, on many threads at once, so it should be quick.
   *
   * @param request the request, after all filters and so with its user, and before the
   *     application's interceptors
   */
  @Nullable String tierOf(HttpServletRequest request);
}
