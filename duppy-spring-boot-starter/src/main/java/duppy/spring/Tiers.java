package duppy.spring;

import static java.util.Objects.requireNonNull;

import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.sync.Gate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The application's tiers, on its scheduler. */
final class Tiers {
  /** Carries a tier from one service to the next. */
  static final String HEADER = "Duppy-Tier";

  final Scheduler<Priority> scheduler;

  /** The most urgent first. */
  final List<TierDefinition> all;

  final TierDefinition critical;
  final TierDefinition normal;

  private final Map<String, TierDefinition> byName = new HashMap<>();
  private final Map<Priority, Gate> gates = new HashMap<>();

  Tiers(Scheduler<Priority> scheduler, List<TierDefinition> all) {
    this.scheduler = scheduler;
    this.all = all;
    for (TierDefinition tier : all) {
      byName.put(tier.name(), tier);
      byName.put(TierDefinitions.keyOf(tier.name()), tier);
      gates.put(tier.priority(), Gate.of(scheduler, tier.priority()));
    }
    critical = requireNonNull(byName.get("critical"));
    normal = requireNonNull(byName.get("normal"));
  }

  @Nullable TierDefinition find(String name) {
    TierDefinition exact = byName.get(name);
    return exact != null ? exact : byName.get(TierDefinitions.keyOf(name));
  }

  /** {@code user} is what has asked for that name. */
  TierDefinition require(String name, Object user) {
    TierDefinition tier = find(name);
    if (tier == null) {
      throw new SetupException(
          "%s names the tier \"%s\", which does not exist.".formatted(user, name),
          "Use one of %s, or add the tier by setting duppy.tiers.NAME.rank."
              .formatted(all.stream().map(TierDefinition::name).toList()));
    }
    return tier;
  }

  /** Returns the caller's tier, if it has one. */
  Optional<TierDefinition> current() {
    return scheduler
        .currentPriority()
        .flatMap(now -> all.stream().filter(tier -> tier.rank() == now.rank()).findAny());
  }

  Gate gateOf(TierDefinition tier) {
    return requireNonNull(gates.get(tier.priority()));
  }
}
