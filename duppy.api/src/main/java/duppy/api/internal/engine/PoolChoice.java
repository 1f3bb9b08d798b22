package duppy.api.internal.engine;

import duppy.api.Pool;
import duppy.api.spi.PoolProvider;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Finds the pool providers, and chooses among them. */
final class PoolChoice {
  private static final String PROPERTY = "duppy.pool";
  private static final String USUAL = "domains";

  private final List<PoolProvider> providers;

  PoolChoice(ClassLoader loader) {
    providers =
        ServiceLoader.load(PoolProvider.class, loader).stream()
            .map(ServiceLoader.Provider::get)
            .toList();
  }

  <P> Pool<P> create(@Nullable String builderSpec, ToIntFunction<? super P> rank) {
    String spec = builderSpec != null ? builderSpec : System.getProperty(PROPERTY, "");
    if (spec.isBlank()) {
      return named(USUAL).orElseGet(this::theOnlyOne).create("", rank);
    }
    String[] parts = spec.split(":", 2);
    String name = parts[0].strip().toLowerCase(Locale.ROOT);
    PoolProvider provider = named(name).orElseThrow(() -> unknown(name));
    return provider.create(parts.length == 2 ? parts[1].strip() : "", rank);
  }

  private PoolProvider theOnlyOne() {
    if (providers.isEmpty()) {
      throw new IllegalStateException(
          "Found no pool. Add duppy.pool.domains, or another pool module, to the module path or"
              + " class path.");
    }
    if (providers.stream().map(PoolChoice::moduleOf).distinct().count() == 1) {
      return providers.getFirst();
    }
    throw new IllegalStateException(
        "Found several pools (%s) and no default. Name one with pool(spec) or -D%s=NAME, or add"
                .formatted(found(), PROPERTY)
            + " duppy.pool.domains.");
  }

  private Optional<PoolProvider> named(String name) {
    return providers.stream().filter(provider -> provider.name().equals(name)).findFirst();
  }

  private IllegalArgumentException unknown(String name) {
    String module =
        switch (name) {
          case "domains", "selective-domains" -> "duppy.pool.domains";
          case "threads", "growing" -> "duppy.pool." + name;
          default -> "the module that provides it";
        };
    return new IllegalArgumentException(
        "No pool is named '%s' (found: %s). Name another, or add %s to the module path or class path."
            .formatted(name, providers.isEmpty() ? "none" : found(), module));
  }

  private String found() {
    return providers.stream().map(PoolProvider::name).sorted().collect(Collectors.joining(", "));
  }

  /** On the class path, the package stands in for the module. */
  private static String moduleOf(PoolProvider provider) {
    Module module = provider.getClass().getModule();
    return module.isNamed() ? module.getName() : provider.getClass().getPackageName();
  }
}
