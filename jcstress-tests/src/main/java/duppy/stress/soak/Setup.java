package duppy.stress.soak;

import duppy.api.Band;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.internal.computation.ComputationEngine;
import duppy.api.internal.engine.EngineBuilder;
import duppy.api.internal.platform.SystemPlatform;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** A pool and an engine to soak. */
record Setup(String pool, ComputationEngine engine) {
  private static final List<String> POOLS =
      List.of("domains:2", "threads:2", "growing:1-4", "selective-domains:0-31,16-63");

  /** Every pool on the mounted engine, and then on the portable one. */
  static final List<Setup> ALL =
      Stream.of(ComputationEngine.MOUNTED, ComputationEngine.PORTABLE)
          .flatMap(engine -> POOLS.stream().map(pool -> new Setup(pool, engine)))
          .toList();

  Scheduler<Priority> start(Ledger ledger) {
    Scheduler<Priority> scheduler =
        new EngineBuilder<Priority>()
            .rank(Priority::rank)
            .classifier(Priority::execution)
            .pool(pool)
            .maxBlocking(4)
            // It refuses nothing, but makes the band's gates watch the permits and the cores.
            .band(Band.ranks(24, 39).minShare(0.1).maxWait(Duration.ofHours(1)))
            .band(Band.ranks(48, 63).maxBlocking(2).minShare(0.2))
            .growAfter(Duration.ofMillis(5))
            .stallAfter(Ledger.PATIENCE)
            .onError((_, failure) -> ledger.reported(failure))
            .onFatal(ledger::violated)
            .build(new SystemPlatform(ClassLoader.getSystemClassLoader()), engine);
    scheduler.start();
    return scheduler;
  }

  @Override
  public String toString() {
    return pool + ", " + engine.label();
  }
}
