package duppy.benchmarks;

import duppy.benchmarks.harness.Case;
import duppy.benchmarks.harness.Contender;
import duppy.benchmarks.harness.Jvm;
import duppy.benchmarks.harness.Row;
import duppy.benchmarks.harness.Sample;
import duppy.benchmarks.harness.Server;
import duppy.benchmarks.harness.Sizes;
import duppy.benchmarks.report.Machine;
import duppy.benchmarks.report.Outcome;
import duppy.benchmarks.report.Series;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Runs a row whose contenders are servers. Each is started for its first case, and closed after its
 * last. Within a case they take turns, forwards and then backwards, so that a steady drift of the
 * machine's speed cancels out.
 *
 * @param stretch by how much to lengthen each round
 */
record ServerRounds(Sizes sizes, int count, double stretch, Jvm jvm) {
  /** Hears of each round and each case, as soon as it is done. */
  interface Listener {
    void measured(String work, String contender, Sample round);

    void finished(Outcome outcome) throws IOException;

    void failed(String what, Exception cause);
  }

  private record Entrant(Contender contender, List<Sample> samples) {}

  void run(Row row, Listener listener) throws IOException {
    try (Run run = new Run(this, row.name(), listener)) {
      List<Case> cases = row.cases();
      for (int i = 0; i < cases.size(); i++) {
        run.measure(cases.get(i));
        run.closeAllBut(serversOf(cases.subList(i + 1, cases.size())));
      }
    }
  }

  /** A longer overload is other work, since its backlog is longer. */
  private String machine() throws IOException {
    return Machine.describe(sizes.smoke() ? null : jvm)
        + (stretch == 1 ? "" : ", with `--stretch " + stretch + "`");
  }

  private static List<Server> serversOf(List<Case> cases) {
    return cases.stream()
        .flatMap(work -> work.contenders().stream())
        .map(ServerRounds::serverOf)
        .toList();
  }

  private static Server serverOf(Contender contender) {
    return ((Server.Client) contender.workload()).server();
  }

  /** The servers of one row, while it runs. */
  private static final class Run implements AutoCloseable {
    private final ServerRounds rounds;
    private final String row;
    private final Listener listener;
    private final Set<Server> started = new HashSet<>();
    private final List<Server> open = new ArrayList<>();

    Run(ServerRounds rounds, String row, Listener listener) {
      this.rounds = rounds;
      this.row = row;
      this.listener = listener;
    }

    void measure(Case work) throws IOException {
      serversOf(List.of(work)).forEach(this::startOnce);
      List<Entrant> entrants =
          work.contenders().stream().map(each -> new Entrant(each, new ArrayList<>())).toList();
      if (work.warmUp().isPositive()) {
        work.contenders().forEach(each -> measure(each, work.warmUp()));
      }
      for (int round = 0; round < rounds.count; round++) {
        (round % 2 == 0 ? entrants : entrants.reversed()).forEach(each -> takeTurn(work, each));
      }
      List<Series> series =
          entrants.stream()
              .filter(each -> each.samples.size() == rounds.count)
              .flatMap(each -> Series.allOf(each.contender.name(), each.samples).stream())
              .toList();
      if (!series.isEmpty()) {
        listener.finished(new Outcome(row, work.name(), rounds.machine(), series));
      }
    }

    private void startOnce(Server server) {
      try {
        if (started.add(server)) {
          open.add(server);
          server.start(rounds.jvm);
        }
      } catch (Exception failure) {
        fail(server, failure);
      }
    }

    private void takeTurn(Case work, Entrant entrant) {
      measure(entrant.contender, Rounds.lengthOf(work, rounds.sizes, rounds.stretch))
          .ifPresent(round -> {
            entrant.samples.add(round);
            listener.measured(work.name(), entrant.contender.name(), round);
          });
    }

    private Optional<Sample> measure(Contender contender, Duration length) {
      try {
        if (open.contains(serverOf(contender))) {
          return Optional.of(contender.workload().measure(length));
        }
      } catch (Exception failure) {
        fail(serverOf(contender), failure);
      }
      return Optional.empty();
    }

    /** A failure ends a server's turns, since its backlog would spoil the next. */
    private void fail(Server server, Exception failure) {
      close(server);
      listener.failed(row + ", " + server, failure);
    }

    void closeAllBut(List<Server> needed) {
      open.stream().filter(each -> !needed.contains(each)).toList().forEach(this::close);
    }

    private void close(Server server) {
      open.remove(server);
      server.close();
    }

    @Override
    public void close() {
      closeAllBut(List.of());
    }
  }
}
