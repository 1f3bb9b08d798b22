package duppy.benchmarks;

import static java.util.Objects.requireNonNull;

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
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Runs a row one server at a time: each is started once, and does all its cases.
 *
 * @param stretch by how much to lengthen each round
 */
record ServerRounds(Sizes sizes, int count, double stretch, Jvm jvm) {
  /** Hears of each contender in each case, as soon as it is done. */
  interface Listener {
    /** {@code outcome} has the contenders of its case so far, and {@code contender} is the last. */
    void measured(Outcome outcome, String contender) throws IOException;

    void failed(String what, Exception cause);
  }

  private record Turn(Case work, Contender contender) {
    Server server() {
      return ((Server.Client) contender.workload()).server();
    }
  }

  void run(Row row, Listener listener) throws IOException {
    Map<Server, List<Turn>> turns = new LinkedHashMap<>();
    Map<String, Outcome> outcomes = new LinkedHashMap<>();
    for (Case work : row.cases()) {
      outcomes.put(work.name(), new Outcome(row.name(), work.name(), machine(), List.of()));
      for (Contender contender : work.contenders()) {
        Turn turn = new Turn(work, contender);
        turns.computeIfAbsent(turn.server(), _ -> new ArrayList<>()).add(turn);
      }
    }
    for (var entry : turns.entrySet()) {
      try (Server server = entry.getKey()) {
        // A failure ends a server's turns, since its backlog would spoil the next.
        server.start(jvm);
        for (Turn turn : entry.getValue()) {
          Outcome outcome = requireNonNull(outcomes.get(turn.work.name())).with(measure(turn));
          outcomes.put(turn.work.name(), outcome);
          listener.measured(outcome, turn.contender.name());
        }
      } catch (Exception failure) {
        listener.failed(row.name() + ", " + entry.getKey(), failure);
      }
    }
  }

  /** A longer overload is other work, since its backlog is longer. */
  private String machine() throws IOException {
    return Machine.describe(sizes.smoke() ? null : jvm)
        + (stretch == 1 ? "" : ", with `--stretch " + stretch + "`");
  }

  private List<Series> measure(Turn turn) throws Exception {
    List<Sample> samples = new ArrayList<>();
    for (int round = 0; round < count; round++) {
      samples.add(turn.contender.workload().measure(Rounds.lengthOf(turn.work, sizes, stretch)));
    }
    return Series.allOf(turn.contender.name(), samples);
  }
}
