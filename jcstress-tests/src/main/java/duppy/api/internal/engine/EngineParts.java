package duppy.api.internal.engine;

import duppy.api.internal.admission.Chooser;
import duppy.api.internal.queue.Partitions;
import duppy.api.internal.ranked.RankedThreads;
import duppy.api.internal.timer.Timers;
import duppy.api.internal.worker.PoolGrowth;
import duppy.api.internal.worker.Workers;

/** Opens to the stress tests the parts of an engine that they play or read. */
public record EngineParts(
    Partitions partitions,
    Chooser chooser,
    Timers timers,
    Workers workers,
    PoolGrowth growth,
    RankedThreads rankedThreads) {
  public static EngineParts of(Engine<?> engine) {
    Wiring parts = engine.parts;
    return new EngineParts(
        parts.shared.partitions(),
        parts.shared.chooser(),
        parts.shared.timers(),
        parts.workers,
        parts.growth,
        parts.rankedThreads);
  }
}
