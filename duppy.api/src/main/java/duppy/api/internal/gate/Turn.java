package duppy.api.internal.gate;

import duppy.api.internal.queue.Job;
import duppy.api.internal.queue.Lane;
import duppy.api.internal.queue.PriorityLevel;
import org.jspecify.annotations.Nullable;

/**
 * A job that stands last in its rank while a waiter needs a place there. So the rules that choose
 * among jobs say when a place is free, and a band's share holds for its gate too. The lock of the
 * gates guards it.
 */
final class Turn extends Job {
  final Door door;

  /** From the decision to queue it until it runs. */
  boolean isQueued;

  @Nullable Turn nextToQueue;

  private final Gates gates;

  Turn(Gates gates, Door door, Object priority, PriorityLevel level) {
    super(priority, level);
    this.gates = gates;
    this.door = door;
  }

  @Override
  public void run() {
    gates.placeIsFree(this);
  }

  @Override
  public Lane lane() {
    return Lane.GATE;
  }
}
