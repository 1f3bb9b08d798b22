package duppy.api.internal.worker;

import duppy.api.internal.platform.Platform;
import duppy.api.internal.runner.Runner;

/** Opens to the stress tests the steps that only a worker's carriers take. */
public final class WorkerSteps {
  private WorkerSteps() {}

  /** Takes one round of a worker's loop on the calling thread. */
  public static void dispatch(Worker worker) {
    worker.carrier.dispatch();
  }

  /** Plays a thread that was asked to take the worker over. Returns whether it did. */
  public static boolean takeOver(Worker worker) {
    Runner runner = worker.workers.threads.create(Platform.Role.WORKER, _ -> {}).runner;
    return worker.successor.takeOver(runner) != null;
  }

  /** Plays one round of the worker, and returns whether its carrier has lost it meanwhile. */
  public static boolean dispatchAndLose(Worker worker) {
    Carrier carrier = worker.carrier;
    carrier.dispatch();
    return carrier.run == Run.HANDED_ON;
  }
}
