package duppy.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import duppy.benchmarks.harness.Case;
import duppy.benchmarks.harness.Contender;
import duppy.benchmarks.harness.Jvm;
import duppy.benchmarks.harness.Metric;
import duppy.benchmarks.harness.Row;
import duppy.benchmarks.harness.Sample;
import duppy.benchmarks.harness.Server;
import duppy.benchmarks.harness.Sizes;
import duppy.benchmarks.harness.Verify;
import duppy.benchmarks.report.Outcome;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ServerRoundsTest implements ServerRounds.Listener {
  private final List<String> events = new ArrayList<>();

  private record LoggingServer(String name, Runnable onStart, Runnable onClose) implements Server {
    @Override
    public void start(Jvm jvm) {
      onStart.run();
    }

    @Override
    public void close() {
      onClose.run();
    }

    @Override
    public String toString() {
      return name;
    }
  }

  private record Client(Server server, boolean works) implements Server.Client {
    @Override
    public Sample measure(Duration length) {
      Verify.that(works, "no reply");
      return Sample.of(Metric.TIME, 1);
    }
  }

  @Test
  void eachServerStartsOnceAndOneThatFailsCostsOnlyItsOwnTurns() throws IOException {
    Server bad = server("bad");
    Server good = server("good");
    List<Contender> contenders =
        List.of(
            new Contender("a", new Client(bad, false)),
            new Contender("b", new Client(good, true)),
            new Contender("c", new Client(good, true)));
    Row row = new Row("row", List.of(Case.brief("one", contenders), Case.brief("two", contenders)));

    new ServerRounds(new Sizes(false, 1), 1, 1, new Jvm(List.of(), List.of())).run(row, this);

    assertThat(events)
        .containsExactly(
            "start bad",
            "close bad",
            "row, bad: no reply",
            "start good",
            "one has 1 after b",
            "one has 2 after c",
            "two has 1 after b",
            "two has 2 after c",
            "close good");
  }

  private Server server(String name) {
    return new LoggingServer(
        name, () -> events.add("start " + name), () -> events.add("close " + name));
  }

  @Override
  public void measured(Outcome outcome, String contender) {
    events.add(outcome.work() + " has " + outcome.series().size() + " after " + contender);
  }

  @Override
  public void failed(String what, Exception cause) {
    events.add(what + ": " + cause.getMessage());
  }
}
