package duppy.api.internal.worker;

import duppy.api.internal.engine.Core;
import duppy.api.internal.ready.Lanes;
import duppy.api.internal.support.Nanos;

/** Asks the pool for another worker each time saturation has lasted for {@code growAfter}. */
final class Growth {
  private final Core core;
  private long saturatedSinceNanos = Nanos.NEVER;

  /** While the pool is being asked, saturation is not counted. */
  private volatile boolean asking;

  Growth(Core core) {
    this.core = core;
  }

  void observe(long nowNanos, boolean saturated) {
    if (!saturated || asking) {
      saturatedSinceNanos = Nanos.NEVER;
    } else if (saturatedSinceNanos == Nanos.NEVER) {
      saturatedSinceNanos = nowNanos;
    } else if (nowNanos - saturatedSinceNanos >= core.settings.growAfterNanos()) {
      saturatedSinceNanos = Nanos.NEVER;
      asking = true;
      try {
        core.reporter.add(_ -> ask());
      } catch (OutOfMemoryError full) {
        asking = false;
      }
    }
  }

  private void ask() {
    try {
      int workers = core.workers.all().length;
      if (workers < Lanes.MOST_WORKERS
          && core.settings.shouldGrow(workers)
          && !core.lifecycle.isClosed()) {
        core.workers.grow();
        core.log("Pool " + core.settings.poolName() + " grew to " + (workers + 1) + " workers.");
        if (core.tracer != null) {
          core.tracer.grew(core.settings.poolName(), workers + 1);
        }
      }
    } finally {
      asking = false;
    }
  }
}
