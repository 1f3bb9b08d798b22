package duppy.api.internal.sync;

import duppy.api.internal.computation.Parkable;
import duppy.api.internal.computation.Parking;
import duppy.api.internal.support.Nanos;
import duppy.api.internal.wait.Wait;
import org.jspecify.annotations.Nullable;

/** One caller's wait for a permit, a mutex or a channel. */
class Waiter extends WaiterQueue.Place {
  final Thread thread = Thread.currentThread();
  final Wait wait;

  /** Null if it blocks its thread. */
  final @Nullable Parkable parker;

  /** Null for a thread outside the scheduler. */
  final @Nullable Object priority;

  final int ownRank;

  private final Parking parking;

  /** Throws if the caller may not wait. */
  Waiter(Parking parking) {
    this.parking = parking;
    parker = parking.parkerOrOutsider(true);
    priority = parker != null ? parker.priority() : parking.currentPriority().orElse(null);
    ownRank = parker != null ? parker.level().rank : parking.currentRank(WaiterQueue.LAST);
    wait = parking.newWait(parker);
  }

  int rank() {
    return parker == null ? ownRank : Math.min(ownRank, parker.inheritedRank());
  }

  /**
   * Returns whether the wait was resumed, which hands the caller what it waited for. It runs {@code
   * leave} however the wait ends, and then {@code passOn} if something was handed over that the
   * caller will not use.
   */
  boolean await(long timeoutNanos, Runnable leave, Runnable passOn) {
    boolean kept = false;
    try {
      waitOut(timeoutNanos);
      kept = wait.wasResumed();
      return kept;
    } finally {
      leave.run();
      if (wait.wasResumed() && !kept) {
        passOn.run();
      }
    }
  }

  /** Waits, and closes the wait however it ends. */
  void waitOut(long timeoutNanos) {
    try {
      long now = timeoutNanos == Nanos.NEVER ? 0 : parking.platform().nowNanos();
      wait.until(Nanos.after(now, timeoutNanos), now);
      parking.waitOut(parker, wait);
    } finally {
      wait.close();
    }
  }
}
