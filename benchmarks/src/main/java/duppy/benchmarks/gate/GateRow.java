package duppy.benchmarks.gate;

import duppy.benchmarks.harness.Case;
import duppy.benchmarks.harness.Contender;
import duppy.benchmarks.harness.Jmh;
import duppy.benchmarks.harness.Metric;
import duppy.benchmarks.harness.Row;
import duppy.benchmarks.harness.Sizes;
import duppy.benchmarks.harness.Target;
import duppy.benchmarks.harness.Workload;
import duppy.benchmarks.threads.ThreadKind;
import duppy.benchmarks.threads.ThreadsJmh;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The gate beside other limiters, with load that comes on a schedule and clients that give up. */
public final class GateRow {
  private static final int WARM_UP_MILLIS = 250;
  private static final String[] PEERS = {"netflix", "bulkhead", "semaphore"};

  private final Sizes sizes;

  private GateRow(Sizes sizes) {
    this.sizes = sizes;
  }

  public static Row of(Sizes sizes) {
    GateRow row = new GateRow(sizes);
    List<Case> cases = new ArrayList<>();
    for (Bottleneck bottleneck : Bottleneck.values()) {
      cases.addAll(
          List.of(row.overload(bottleneck), row.slowSpell(bottleneck), row.flood(bottleneck)));
    }
    cases.addAll(List.of(heap(), row.enterAndClose(), row.manyFlows()));
    return new Row("gate", cases);
  }

  private Case overload(Bottleneck bottleneck) {
    return Case.of(
        bottleneck.label + ", overload",
        WARM_UP_MILLIS,
        SteadyLoads.MILLIS,
        all(bottleneck, new SteadyLoads()),
        SteadyLoads.STEPS.stream()
            .map(SteadyLoads.Step::goodput)
            .flatMap(
                goodput -> Stream.of(Target.floor(goodput, 0.9), Target.rate(goodput, 1, PEERS)))
            .toArray(Target[]::new));
  }

  private Case slowSpell(Bottleneck bottleneck) {
    return Case.of(
        bottleneck.label + ", after a slow spell",
        WARM_UP_MILLIS,
        2_000,
        all(bottleneck, new SlowSpell()),
        Target.floor(Metric.GOODPUT, 0.9));
  }

  private Case flood(Bottleneck bottleneck) {
    List<Contender> contenders = new ArrayList<>(all(bottleneck, new Flood(true)));
    contenders.add(
        1, new Contender("duppy-idle", workload(new Flood(false), bottleneck, LimiterKind.DUPPY)));
    return Case.of(
        bottleneck.label + ", one flow floods",
        WARM_UP_MILLIS,
        1_000,
        contenders,
        Target.excess(Metric.QUIET_P99, (double) Flood.PIECE.toMillis(), "duppy-idle"),
        Target.limit(Metric.QUIET_REFUSED, 0));
  }

  private static Case heap() {
    Target flat = Target.limit(Metric.HEAP_LATE_TO_EARLY, 1.1);
    return Case.of(
        "memory under overload",
        WARM_UP_MILLIS,
        1_600,
        List.of(
            new Contender("duppy-cpu", heapOn(Bottleneck.CPU)),
            new Contender("duppy-pool", heapOn(Bottleneck.POOL))),
        flat.about("duppy-cpu"),
        flat.about("duppy-pool"));
  }

  private static Workload heapOn(Bottleneck bottleneck) {
    return new LimiterWorkload(new HeapUnderLoad(), bottleneck, LimiterKind.DUPPY, Duration.ZERO);
  }

  private Case enterAndClose() {
    int operations = ThreadsJmh.PAIRS * sizes.pick(400, 2);
    Map<String, Object> oneWorker = Map.of("kind", ThreadKind.DUPPY, "threads", 1);
    Target cheap =
        new Target(
            Metric.TIME, Contender.DUPPY, List.of("park-unpark"), Target.Rule.RATIO_BELOW, 0.333);
    return Case.brief(
        "enter and close",
        List.of(
            new Contender(Contender.DUPPY, entering(operations, false)),
            new Contender("duppy-flow", entering(operations, true)),
            new Contender(
                "park-unpark", new Jmh(ThreadsJmh.class, "parkAndUnpark", operations, oneWorker))),
        cheap,
        cheap.about("duppy-flow"));
  }

  private static Jmh entering(int operations, boolean hasFlow) {
    return new Jmh(EnterJmh.class, "enterAndClose", operations, Map.of("hasFlow", hasFlow));
  }

  private Case manyFlows() {
    int flows = sizes.pick(1_000_000, 100_000);
    return Case.of(
        "a million flows",
        WARM_UP_MILLIS,
        1_000,
        List.of(
            new Contender(Contender.DUPPY, new ManyFlows(flows)),
            new Contender("duppy-tenth", new ManyFlows(flows / 10))),
        Target.ratio(Metric.TIME, 1.25, "duppy-tenth"),
        // A tenth of a byte for each flow.
        Target.limit(Metric.LASTING_HEAP, 100));
  }

  private List<Contender> all(Bottleneck bottleneck, Scenario scenario) {
    return Contender.each(
        List.of(LimiterKind.values()), kind -> workload(scenario, bottleneck, kind));
  }

  /** Beside a pool, the compiler has idle cores and needs no rehearsal. */
  private Workload workload(Scenario scenario, Bottleneck bottleneck, LimiterKind kind) {
    int rehearsalMillis = bottleneck == Bottleneck.CPU ? sizes.pick(2_500, 0) : 0;
    return new LimiterWorkload(scenario, bottleneck, kind, Duration.ofMillis(rehearsalMillis));
  }
}
