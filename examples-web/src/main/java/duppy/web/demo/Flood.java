package duppy.web.demo;

import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/**
 * All that a visitor may choose. The addresses and the duration are not among it.
 *
 * @param clients how many ask for one report after another
 */
record Flood(Kind kind, Size size, int clients) {
  enum Kind {
    CATALOGUE("catalogue"),
    FORECAST("forecast"),
    STOCKTAKE("stocktake"),
    ALL("catalogue", "forecast", "stocktake");

    @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
    private final List<String> reports;

    Kind(String... reports) {
      this.reports = List.of(reports);
    }
  }

  /** More cores take more clients to build the same backlog. */
  enum Size {
    HEAVY(16, 200),
    EXTREME(80, 1_000);

    private final int clientsPerCore;
    private final int maxClients;

    Size(int clientsPerCore, int maxClients) {
      this.clientsPerCore = clientsPerCore;
      this.maxClients = maxClients;
    }

    int clients(int cores) {
      return Math.min(clientsPerCore * cores, maxClients);
    }
  }

  /** Throws {@link IllegalArgumentException} with the choices, if a name is none of them. */
  static Flood parse(String kind, String size) {
    Size chosen = named(Size.values(), "size", size);
    int clients = chosen.clients(Runtime.getRuntime().availableProcessors());
    return new Flood(named(Kind.values(), "kind", kind), chosen, clients);
  }

  private static <E extends Enum<E>> E named(E[] choices, String parameter, String typed) {
    for (E choice : choices) {
      if (choice.name().equalsIgnoreCase(typed.strip())) {
        return choice;
      }
    }
    String names = Arrays.stream(choices).map(Enum::name).collect(joining(", "));
    throw new IllegalArgumentException(
        "The flood's " + parameter + " must be one of " + names.toLowerCase(Locale.ROOT) + ".");
  }

  /** The reports take turns, so that both sides serve the same mix and their rates compare. */
  String path(int turn) {
    return "/report/" + kind.reports.get(turn % kind.reports.size());
  }
}
