package duppy.spring;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName.Form;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.boot.context.properties.source.UnboundElementsSourceFilter;
import org.springframework.core.env.Environment;

/** Finds misspelt properties, which Spring Boot would ignore. */
final class PropertyNames {
  private static final ConfigurationPropertyName DUPPY = ConfigurationPropertyName.of("duppy");
  private static final ConfigurationPropertyName TIERS = DUPPY.append("tiers");

  static final List<String> OF_DUPPY = List.of("enabled", "ranked-threads", "pool", "propagate-to");
  static final List<String> OF_TIER =
      List.of("rank", "paths", "max-wait", "max-pending", "min-share");

  private PropertyNames() {}

  static void check(Environment environment) {
    for (ConfigurationPropertySource source : ConfigurationPropertySources.get(environment)) {
      if (source instanceof IterableConfigurationPropertySource names) {
        // These have other names that begin so: the library's own, and a service's in Kubernetes.
        boolean isShared = !new UnboundElementsSourceFilter().apply(source);
        names.stream()
            .filter((isShared ? TIERS : DUPPY)::isAncestorOf)
            .forEach(PropertyNames::check);
      }
    }
  }

  private static void check(ConfigurationPropertyName name) {
    boolean isOfTier = TIERS.isAncestorOf(name);
    List<String> known = isOfTier ? OF_TIER : OF_DUPPY;
    String given = wordsFrom(name, isOfTier ? 3 : 1);
    if (!name.equals(TIERS)
        && known.stream().noneMatch(each -> each.replace("-", "").equals(given))) {
      throw new SetupException(
          "Duppy has no property " + name + ".",
          isOfTier
              ? "Write duppy.tiers.NAME and then one of " + known + "."
              : "Write duppy.tiers.NAME.PROPERTY, or duppy and then one of " + known + ".");
    }
  }

  /** An environment variable splits {@code MAX_WAIT} in two, and a list adds an index. */
  private static String wordsFrom(ConfigurationPropertyName name, int first) {
    return IntStream.range(first, name.getNumberOfElements())
        .filter(index -> !name.isNumericIndex(index))
        .mapToObj(index -> name.getElement(index, Form.UNIFORM))
        .collect(Collectors.joining());
  }
}
