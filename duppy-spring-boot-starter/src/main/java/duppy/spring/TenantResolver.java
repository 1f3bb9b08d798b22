package duppy.spring;

import jakarta.servlet.http.HttpServletRequest;
import org.jspecify.annotations.Nullable;

/**
 * A bean that says whose request this is. Tenants share a tier by the time that they use, so one's
 * flood does not hold up the others. Of several, the first in their order that knows decides.
 */
@FunctionalInterface
public interface TenantResolver {
  /**
   * {@return any key that would do for a map, or null to share by the request's route} The heaviest
   * keys show as text in the meters and the endpoint, so a key must not be a secret.
   *
   * @param request the request, as a {@link TierResolver} gets it
   */
  @Nullable Object tenantOf(HttpServletRequest request);
}
