package duppy.api.internal.worker;

/** Opens to the stress tests the step that only a worker's own thread takes. */
public final class WorkerSteps {
  private WorkerSteps() {}

  /** Takes one round of a worker's loop on the calling thread. */
  public static void dispatch(Worker worker) {
    worker.carrier.dispatch();
  }
}
