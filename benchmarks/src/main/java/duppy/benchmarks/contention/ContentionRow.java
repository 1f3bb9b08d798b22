package duppy.benchmarks.contention;

import duppy.benchmarks.harness.Case;
import duppy.benchmarks.harness.Contender;
import duppy.benchmarks.harness.Metric;
import duppy.benchmarks.harness.Row;
import duppy.benchmarks.harness.Sizes;
import duppy.benchmarks.harness.Target;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * Urgent requests beside bulk ones that share a lock with them, or that keep a core for long. Duppy
 * has one setting for all loads; platform threads get the semaphore that suits each. A size is left
 * out if it adds to the tail and not to the bulk rate.
 */
public final class ContentionRow {
  private final Sizes sizes;

  private ContentionRow(Sizes sizes) {
    this.sizes = sizes;
  }

  public static Row of(Sizes sizes) {
    ContentionRow row = new ContentionRow(sizes);
    int few = sizes.pick(64, 4);
    int many = sizes.pick(300, 4);
    return new Row(
        "contention",
        List.of(
            row.beside("monitor, 1 ms", new Load(Shared.MONITOR, 0, 1, many), 2, 4),
            row.beside("monitor, 40 ms", new Load(Shared.MONITOR, 0, 40, few), 2, 4),
            row.beside("lock, 1 ms", new Load(Shared.LOCK, 0, 1, many), 2, 4),
            row.beside("lock, 40 ms", new Load(Shared.LOCK, 0, 40, few), 2, 4),
            row.beside("logger, 1 ms", new Load(Shared.LOGGER, 0, 1, many), 2, 4),
            row.beside("logger, 40 ms", new Load(Shared.LOGGER, 0, 40, few), 2, 4),
            row.beside("compute 200 ms", new Load(Shared.NOTHING, 0, 200, few), 2, 4),
            row.beside(
                "sleep 50 ms, compute 10 ms", new Load(Shared.NOTHING, 50, 10, few), 12, 16, 24)));
  }

  private Case beside(String name, Load load, int... semaphores) {
    List<Contender> contenders = new ArrayList<>();
    contenders.add(contender(Contender.DUPPY, load, Routes::ranked));
    for (int permits : semaphores) {
      contenders.add(
          contender(
              "semaphore-" + permits,
              load,
              () -> Routes.behindSemaphore(permits, load.inFlight())));
    }
    String[] peers = contenders.stream().skip(1).map(Contender::name).toArray(String[]::new);
    // With the cores full and few wake-ups, the compiler is at work for ten seconds.
    return Case.of(
        name,
        5_000,
        1_500,
        contenders,
        Target.ratio(Metric.URGENT_P99, 2, peers).against(Target.Best.TAIL_AT_FULL_RATE),
        Target.rate(Metric.BULK_STEPS, 0.9, peers).against(Target.Best.TAIL_AT_FULL_RATE));
  }

  private Contender contender(String name, Load load, Supplier<Routes> routes) {
    Duration ramp = Duration.ofMillis(sizes.pick(200, 0));
    return new Contender(name, new ContentionWorkload(load, ramp, routes));
  }
}
