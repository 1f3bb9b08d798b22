package duppy.benchmarks.gate;

import duppy.benchmarks.harness.JitCompiler;
import duppy.benchmarks.harness.Sample;
import duppy.benchmarks.harness.Workload;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A contender in a scenario. */
final class LimiterWorkload implements Workload {
  private final Scenario scenario;
  private final Bottleneck bottleneck;
  private final LimiterKind kind;
  private final Duration rehearsal;

  /** One for all rounds, as in a server, so that an adaptive one keeps what it has learnt. */
  private @Nullable Limiter started;

  LimiterWorkload(Scenario scenario, Bottleneck bottleneck, LimiterKind kind, Duration rehearsal) {
    this.scenario = scenario;
    this.bottleneck = bottleneck;
    this.kind = kind;
    this.rehearsal = rehearsal;
  }

  @Override
  public Sample measure(Duration length) {
    if (started == null) {
      started = kind.start(bottleneck, scenario.flows());
      rehearse(started);
    }
    return scenario.play(bottleneck, started, length.toNanos());
  }

  /** With few requests a second, the compiler would take from the cores through all the rounds. */
  private void rehearse(Limiter limiter) {
    Clients cheap = Clients.atTimesCapacity(3, bottleneck, bottleneck.usualCost().dividedBy(10));
    Round round = new Round(bottleneck, limiter, List.of(cheap), Window.NONE);
    round.offerUntil(rehearsal.toNanos());
    round.finish();
    if (rehearsal.isPositive()) {
      JitCompiler.repeatUntilQuiet(
          0.03, () -> scenario.play(bottleneck, limiter, rehearsal.toNanos() / 2));
    }
  }

  @Override
  public void close() {
    if (started != null) {
      started.close();
      started = null;
    }
  }
}
