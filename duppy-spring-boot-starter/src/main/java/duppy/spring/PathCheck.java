package duppy.spring;

import jakarta.servlet.ServletContext;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.core.env.Environment;
import org.springframework.core.io.Resource;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.context.WebApplicationContext;
import org.springframework.web.servlet.HandlerMapping;
import org.springframework.web.servlet.function.RouterFunction;
import org.springframework.web.servlet.handler.AbstractUrlHandlerMapping;
import org.springframework.web.servlet.mvc.method.RequestMappingInfoHandlerMapping;
import org.springframework.web.servlet.resource.ResourceHttpRequestHandler;
import org.springframework.web.util.pattern.PathPatternParser;

/**
 * Finds the tiers' paths that match nothing, whose requests would be served as normal ones. One
 * that is a slip away from a route stops the start. Any other is only logged, since its route may
 * belong to another profile.
 */
record PathCheck(Tiers tiers, WebApplicationContext context) implements SmartInitializingSingleton {
  private static final Log log = LogFactory.getLog("duppy");

  @Override
  public void afterSingletonsInstantiated() {
    PathPatternParser parser = TierPaths.parserOf(context);
    UnaryOperator<String> clean =
        path ->
            parser.initFullPathPattern(
                parser.isCaseSensitive() ? path : path.toLowerCase(Locale.ROOT));
    Supplier<RoutePatterns> routes =
        SingletonSupplier.of(() ->
            new RoutePatterns(routes().map(clean).collect(Collectors.toCollection(TreeSet::new))));
    for (TierDefinition tier : tiers.all) {
      for (String path : tier.paths()) {
        String pattern = clean.apply(path);
        if (!routes.get().mayMatch(pattern) && !mayBeServedOtherwise(pattern)) {
          routes
              .get()
              .correctionOf(pattern)
              .ifPresent(meant -> {
                throw tier.invalid(
                    "paths", path, "It matches no route. Write " + meant + ", or remove it.");
              });
          log.warn(
              "duppy.tiers.%s.paths has %s, which matches no route.".formatted(tier.name(), path));
        }
      }
    }
  }

  private Stream<String> routes() {
    List<String> routes = new ArrayList<>();
    for (HandlerMapping mapping : context.getBeansOfType(HandlerMapping.class).values()) {
      if (mapping instanceof RequestMappingInfoHandlerMapping methods) {
        methods
            .getHandlerMethods()
            .keySet()
            .forEach(route -> routes.addAll(route.getPatternValues()));
      } else if (mapping instanceof AbstractUrlHandlerMapping urls) {
        urls.getHandlerMap()
            .forEach((route, handler) -> {
              if (!(handler instanceof ResourceHttpRequestHandler && route.equals("/**"))) {
                routes.add(route);
              }
            });
      }
    }
    Environment environment = context.getEnvironment();
    if (environment.containsProperty("management.server.port")) {
      routes.add(
          environment.getProperty("management.endpoints.web.base-path", "/actuator") + "/**");
    }
    String prefix = environment.getProperty("spring.mvc.servlet.path", "").replaceFirst("/$", "");
    return Stream.concat(
        routes.stream().flatMap(route -> Stream.of(route, prefix + route)), ofOtherServlets());
  }

  private Stream<String> ofOtherServlets() {
    ServletContext servlets = context.getServletContext();
    return Stream.ofNullable(servlets)
        .flatMap(each -> each.getServletRegistrations().values().stream())
        .filter(OtherServletsFilter::isOther)
        .flatMap(servlet -> servlet.getMappings().stream())
        .filter(mapping -> mapping.startsWith("/") && !mapping.equals("/"))
        .map(mapping -> mapping.replaceFirst("/\\*$", "/**"));
  }

  /** Functional routes and static files cannot be listed. */
  private boolean mayBeServedOtherwise(String pattern) {
    String fixed = RoutePatterns.fixedPartOf(pattern);
    String lastWord = fixed.substring(fixed.lastIndexOf('/') + 1);
    return context.getBeanProvider(RouterFunction.class).stream()
            .anyMatch(routes -> routes.toString().contains(lastWord))
        || context.getBeansOfType(AbstractUrlHandlerMapping.class).values().stream()
            .map(urls -> urls.getHandlerMap().get("/**"))
            .anyMatch(handler ->
                handler instanceof ResourceHttpRequestHandler files
                    && files.getLocations().stream().anyMatch(folder -> has(folder, fixed)));
  }

  private static boolean has(Resource folder, String path) {
    try {
      return folder.createRelative(path.replaceFirst("^/", "")).exists();
    } catch (IOException | IllegalArgumentException unknown) {
      return true;
    }
  }
}
