package duppy.api.internal.sync;

import duppy.api.internal.admission.Abortable;
import duppy.api.internal.admission.Admission;
import duppy.api.internal.computation.Computations;

/** Stands for a scope whose owner is outside the scheduler, so that a drain waits for it. */
final class OutsideScope implements Abortable, AutoCloseable {
  private final Admission admission;

  private OutsideScope(Admission admission) {
    this.admission = admission;
  }

  /** Throws during a drain, as for any other new work. */
  static OutsideScope open(Computations computations) {
    OutsideScope scope = new OutsideScope(computations.tasks().admission());
    // Register before looking. A stop or a drain sets its flag and then visits the registered work.
    scope.admission.register(scope);
    if (computations.tasks().state().isClosed()
        || computations.tasks().state().drainRefusesCaller()) {
      scope.close();
      throw computations.tasks().state().refusal();
    }
    return scope;
  }

  @Override
  public boolean holdsUpDrain(long deadlineNanos) {
    return true;
  }

  /** A stop does not wait for the code of an outside thread. */
  @Override
  public void abort() {
    close();
  }

  @Override
  public void close() {
    admission.deregister(this, null);
  }
}
