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
import duppy.benchmarks.report.Series;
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
  void serversTakeTurnsBothWaysAndOneThatFailsCostsOnlyItsOwn() throws IOException {
    Contender bad = new Contender("a", new Client(server("bad"), false));
    Contender brief = new Contender("b", new Client(server("brief"), true));
    Server shared = server("shared");
    Contender c = new Contender("c", new Client(shared, true));
    Contender d = new Contender("d", new Client(shared, true));
    Row row =
        new Row(
            "row",
            List.of(
                Case.brief("one", List.of(bad, brief, c)), Case.brief("two", List.of(bad, c, d))));

    new ServerRounds(new Sizes(false, 1), 2, 1, new Jvm(List.of(), List.of())).run(row, this);

    assertThat(String.join("; ", events))
        .isEqualTo(
            "start bad; start brief; start shared; close bad; row, bad: no reply;"
                + " b; c; c; b; one has [b, c]; close brief;"
                + " c; d; d; c; two has [c, d]; close shared");
  }

  private Server server(String name) {
    return new LoggingServer(
        name, () -> events.add("start " + name), () -> events.add("close " + name));
  }

  @Override
  public void measured(String work, String contender, Sample round) {
    events.add(contender);
  }

  @Override
  public void finished(Outcome outcome) {
    events.add(
        outcome.work() + " has " + outcome.series().stream().map(Series::contender).toList());
  }

  @Override
  public void failed(String what, Exception cause) {
    events.add(what + ": " + cause.getMessage());
  }
}
