package duppy.spring;

import static java.util.Objects.requireNonNullElse;

import jakarta.servlet.http.HttpServletRequest;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.context.ApplicationContext;
import org.springframework.util.function.SingletonSupplier;

/** Chooses a request's tier and flow. */
final class RequestRules implements SmartInitializingSingleton {
  private record Beans(
      List<TierResolver> tierResolvers, List<TenantResolver> tenantResolvers, TierPaths paths) {}

  private final Tiers tiers;

  /** Looked up late, since a resolver may need beans that need the router, which needs this. */
  private final SingletonSupplier<Beans> beans;

  RequestRules(Tiers tiers, ApplicationContext context) {
    this.tiers = tiers;
    beans =
        SingletonSupplier.of(() ->
            new Beans(
                context.getBeanProvider(TierResolver.class).orderedStream().toList(),
                context.getBeanProvider(TenantResolver.class).orderedStream().toList(),
                new TierPaths(tiers.all, TierPaths.parserOf(context))));
  }

  @Override
  public void afterSingletonsInstantiated() {
    var _ = beans.obtain();
  }

  /** {@code marked} is the tier that its handler names. */
  TierDefinition tierOf(HttpServletRequest request, @Nullable TierDefinition marked) {
    TierDefinition own = ownTierOf(request, marked);
    String header = request.getHeader(Tiers.HEADER);
    TierDefinition asked = header == null ? null : tiers.find(header);
    // Any client may send it, so it can only give way.
    return asked != null && asked.rank() > own.rank() ? asked : own;
  }

  private TierDefinition ownTierOf(HttpServletRequest request, @Nullable TierDefinition marked) {
    for (TierResolver resolver : beans.obtain().tierResolvers) {
      String name = resolver.tierOf(request);
      if (name != null) {
        return tiers.require(name, resolver.getClass());
      }
    }
    return marked != null
        ? marked
        : requireNonNullElse(beans.obtain().paths.find(request), tiers.normal);
  }

  Object flowOf(HttpServletRequest request, String route) {
    for (TenantResolver resolver : beans.obtain().tenantResolvers) {
      Object tenant = resolver.tenantOf(request);
      if (tenant != null) {
        return tenant;
      }
    }
    return route;
  }
}
