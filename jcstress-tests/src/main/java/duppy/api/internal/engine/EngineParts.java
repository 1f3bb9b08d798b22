package duppy.api.internal.engine;

import duppy.api.internal.queue.Partitions;
import duppy.api.internal.queue.ReadyQueue;
import duppy.api.internal.ranked.RankedThreads;
import duppy.api.internal.runtime.PoolGrowth;
import duppy.api.internal.runtime.Workers;
import duppy.api.internal.timer.Timers;

/** Opens to the stress tests the parts of an engine that they play or read. */
public record EngineParts(
    Partitions partitions,
    ReadyQueue ready,
    Timers timers,
    Workers workers,
    PoolGrowth growth,
    RankedThreads rankedThreads) {
  public static EngineParts of(Engine<?> engine) {
    Wiring parts = engine.parts;
    return new EngineParts(
        parts.partitions,
        parts.ready,
        parts.timers,
        parts.workers,
        parts.growth,
        parts.rankedThreads);
  }
}
