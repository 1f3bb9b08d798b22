package duppy.benchmarks.gate;

import duppy.benchmarks.harness.Case;
import duppy.benchmarks.harness.Contender;
import duppy.benchmarks.harness.Jmh;
import duppy.benchmarks.harness.Metric;
import duppy.benchmarks.harness.Row;
import duppy.benchmarks.harness.Sizes;
import duppy.benchmarks.harness.Target;
import duppy.benchmarks.threads.ThreadKind;
import duppy.benchmarks.threads.ThreadsJmh;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The gate beside other limiters, with load that comes on a schedule and clients that give up. */
public final class GateRow {
  private static final int WARM_UP_MILLIS = 250;
  private static final String[] PEERS = {"netflix", "bulkhead", "semaphore"};

  private GateRow() {}

  public static Row of(Sizes sizes) {
    List<Case> cases = new ArrayList<>();
    for (Bottleneck bottleneck : Bottleneck.values()) {
      // The unmeasured part lasts until a wait in order of arrival would have reached its bound.
      cases.add(steady(bottleneck, 1, 200, 600));
      cases.add(steady(bottleneck, 2, 1_000, 600));
      cases.add(steady(bottleneck, 10, 800, 600));
      cases.add(slowSpell(bottleneck));
      cases.add(flood(bottleneck));
    }
    cases.addAll(List.of(heap(), enterAndClose(sizes), manyFlows(sizes)));
    return new Row("gate", cases);
  }

  private static Case steady(Bottleneck bottleneck, int times, int unmeasuredMillis, int millis) {
    int length = unmeasuredMillis + millis;
    return Case.of(
        bottleneck.label + ", " + times + "x capacity",
        WARM_UP_MILLIS,
        length,
        all(bottleneck, new SteadyLoad(times, (double) unmeasuredMillis / length)),
        Target.floor(Metric.GOODPUT, 0.9),
        Target.rate(Metric.GOODPUT, 1, PEERS));
  }

  private static Case slowSpell(Bottleneck bottleneck) {
    return Case.of(
        bottleneck.label + ", after a slow spell",
        WARM_UP_MILLIS,
        2_000,
        all(bottleneck, new SlowSpell()),
        Target.floor(Metric.GOODPUT, 0.9));
  }

  private static Case flood(Bottleneck bottleneck) {
    List<Contender> contenders = new ArrayList<>(all(bottleneck, new Flood(true)));
    contenders.add(
        1, new Contender("duppy-idle", new Flood(false).on(bottleneck, LimiterKind.DUPPY)));
    return Case.of(
        bottleneck.label + ", one flow floods",
        WARM_UP_MILLIS,
        1_200,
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
            new Contender("duppy-cpu", new HeapUnderLoad().on(Bottleneck.CPU, LimiterKind.DUPPY)),
            new Contender("duppy-pool", new HeapUnderLoad().on(Bottleneck.POOL, LimiterKind.DUPPY))),
        flat.about("duppy-cpu"),
        flat.about("duppy-pool"));
  }

  private static Case enterAndClose(Sizes sizes) {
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

  private static Case manyFlows(Sizes sizes) {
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

  private static List<Contender> all(Bottleneck bottleneck, Scenario scenario) {
    return Contender.each(List.of(LimiterKind.values()), kind -> scenario.on(bottleneck, kind));
  }
}
