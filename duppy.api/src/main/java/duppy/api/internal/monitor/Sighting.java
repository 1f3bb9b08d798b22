package duppy.api.internal.monitor;

import duppy.api.internal.support.Nanos;
import duppy.api.internal.thread.Seat;

/** The event thread's note of since when a seat has run its body. So a task reads no clock. */
public final class Sighting {
  private volatile int steps;
  private volatile long sinceNanos = Nanos.NEVER;
  boolean reported;

  /** For the event thread. */
  public void observe(Seat seat, long nowNanos) {
    int current = seat.steps();
    if (current != steps) {
      sinceNanos = nowNanos;
      steps = current;
      reported = false;
    }
  }

  /**
   * Returns how long the seat's present body has been seen running, which may be less than it has.
   */
  long ageNanos(Seat seat, long nowNanos) {
    return seat.steps() == steps ? Math.max(0, nowNanos - sinceNanos) : 0;
  }
}
