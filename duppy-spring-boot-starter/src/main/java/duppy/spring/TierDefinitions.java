package duppy.spring;

import duppy.api.Priority;
import duppy.spring.DuppyProperties.TierProperties;
import java.time.Duration;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * Makes the tiers from the built-in ones and the properties, and checks them against each other.
 */
final class TierDefinitions {
  private static final List<TierDefinition> BUILT_IN =
      List.of(
          TierDefinition.unlimited("critical", 4),
          TierDefinition.unlimited("normal", 10),
          new TierDefinition(
              "bulk", Priority.direct(40), List.of(), Duration.ofSeconds(10), 1_000, 0.05));

  private static final Pattern NAME = Pattern.compile("[a-z0-9][a-z0-9_-]*");
  private static final Pattern IGNORED_IN_NAMES = Pattern.compile("[\\s_-]");

  private TierDefinitions() {}

  /** Returns what all spellings of a name have in common, as Spring Boot compares properties. */
  static String keyOf(String name) {
    return IGNORED_IN_NAMES.matcher(name).replaceAll("").toLowerCase(Locale.ROOT);
  }

  /** Returns them with the most urgent first. */
  static List<TierDefinition> of(DuppyProperties properties) {
    Map<String, TierDefinition> tiers = new LinkedHashMap<>();
    BUILT_IN.forEach(tier -> tiers.put(tier.name(), tier));
    properties
        .tiers()
        .forEach((name, given) -> {
          TierDefinition known = tiers.get(keyOf(name));
          tiers.put(keyOf(name), (known != null ? known : added(name, given)).with(given));
        });
    List<TierDefinition> sorted =
        tiers.values().stream().sorted(Comparator.comparingInt(TierDefinition::rank)).toList();
    requireDistinctRanks(sorted);
    requireSharesBelowOne(sorted);
    return sorted;
  }

  private static TierDefinition added(String typed, TierProperties given) {
    String name = typed.strip().toLowerCase(Locale.ROOT);
    if (!NAME.matcher(name).matches()) {
      throw new SetupException(
          "A tier cannot be named \"" + typed + "\".",
          "Use ASCII letters, digits and dashes, since the name goes into a header.");
    }
    if (given.rank() == null) {
      throw new SetupException(
          "duppy.tiers.%s is not critical, normal or bulk, and has no rank.".formatted(name),
          "Correct its name, or make it a new tier by setting duppy.tiers.%s.rank to 0 to 63."
              .formatted(name));
    }
    return TierDefinition.unlimited(name, 0);
  }

  private static void requireDistinctRanks(List<TierDefinition> sorted) {
    for (int i = 1; i < sorted.size(); i++) {
      TierDefinition tier = sorted.get(i);
      TierDefinition before = sorted.get(i - 1);
      if (tier.rank() == before.rank()) {
        throw new SetupException(
            "The tiers %s and %s both have rank %d."
                .formatted(before.name(), tier.name(), tier.rank()),
            "Set duppy.tiers.%s.rank to a rank that no other tier has.".formatted(tier.name()));
      }
    }
  }

  private static void requireSharesBelowOne(List<TierDefinition> tiers) {
    Map<String, Double> shares = new LinkedHashMap<>();
    for (TierDefinition tier : tiers) {
      if (tier.minShare() != null) {
        shares.put("duppy.tiers." + tier.name() + ".min-share", tier.minShare());
      }
    }
    if (shares.values().stream().mapToDouble(share -> share).sum() >= 1) {
      throw new SetupException(
          "The tiers' shares add up to 100% or more: " + shares + ".", "Lower one of them.");
    }
  }
}
