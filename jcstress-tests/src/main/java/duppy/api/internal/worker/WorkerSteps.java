package duppy.api.internal.worker;

import duppy.api.internal.engine.Core;

/** Opens to the stress tests the steps that only this package's threads take. */
public final class WorkerSteps {
  private WorkerSteps() {}

  /** Takes one round of a worker's loop on the calling thread. */
  public static void dispatch(Core core, int worker) {
    core.workers.all()[worker].dispatch();
  }

  /** Does what the event thread does when it has seen saturation for long enough. */
  public static void reportSaturation(Core core) {
    Growth growth = new Growth(core);
    growth.observe(0, true);
    growth.observe(core.settings.growAfterNanos(), true);
  }
}
