package duppy.servlet;

import duppy.api.Cancelled;
import duppy.api.Scheduler;

/** Changes the priority of a ranked thread that has no ticket. */
final class RankedThreads {
  private RankedThreads() {}

  /** Moves the caller until the result is closed. Any other kind of thread stays as it is. */
  static <P> Visit.Stay moveCaller(Scheduler<P> scheduler, P priority) {
    boolean mayBeRanked = Thread.currentThread().isVirtual() && !scheduler.inComputation();
    P before = mayBeRanked ? scheduler.currentPriority().orElse(null) : null;
    if (before == null) {
      return () -> {};
    }
    move(scheduler, priority);
    return () -> move(scheduler, before);
  }

  /** An interrupt does not prevent the move, and stays set. */
  private static <P> void move(Scheduler<P> scheduler, P priority) {
    boolean interrupted = false;
    try {
      while (scheduler.currentPriority().filter(now -> !now.equals(priority)).isPresent()) {
        interrupted |= Thread.interrupted();
        try {
          scheduler.reschedule(priority);
          return;
        } catch (Cancelled _) {
          interrupted = true;
        }
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
