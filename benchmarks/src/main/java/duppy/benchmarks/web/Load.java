package duppy.benchmarks.web;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** One case: the bulk requests that come beside the prices. With no routes, the shop is idle. */
public record Load(Database database, Arrivals arrivals, List<Route> routes) {
  /** How bulk requests come. */
  public enum Arrivals {
    LOOPING,
    SCHEDULED;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  public static Load idle(Database database) {
    return new Load(database, Arrivals.LOOPING, List.of());
  }

  /** Returns each route alone, and then all together. */
  public static List<Load> floods(Database database, Arrivals arrivals) {
    return Stream.concat(
            Arrays.stream(Route.values()).map(List::of), Stream.of(List.of(Route.values())))
        .map(routes -> new Load(database, arrivals, routes))
        .toList();
  }

  /** Returns the floods on both databases. */
  public static List<Load> floods(Arrivals arrivals) {
    return Arrays.stream(Database.values())
        .flatMap(database -> floods(database, arrivals).stream())
        .toList();
  }

  public boolean isMixed() {
    return routes.size() > 1;
  }

  /** Returns the name of its case. */
  public String name() {
    if (routes.isEmpty()) {
      return database + ", idle";
    }
    return database + ", " + arrivals + ", " + (isMixed() ? "all" : routes.getFirst());
  }

  /** Returns its routes in a reader's words. */
  public String label() {
    return isMixed() ? "All three" : routes.getFirst().label;
  }
}
