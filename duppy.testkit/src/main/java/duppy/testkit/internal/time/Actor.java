package duppy.testkit.internal.time;

import duppy.api.internal.support.Nanos;
import java.util.concurrent.locks.Condition;
import org.jspecify.annotations.Nullable;

/**
 * One who can hold the baton: an engine thread with the computation that it is running, or whoever
 * drives. Its fields are guarded by the host's lock.
 */
final class Actor {
  final Condition handedBaton;

  /** The thread that last began to wait on this actor's behalf. */
  @Nullable Thread sleeper;

  /** It was unparked, or has no reason to wait. */
  boolean awake = true;

  /** It waits in the middle of user code, and so may be holding a worker or a slot. */
  boolean blocked;

  long deadlineNanos = Nanos.NEVER;

  Actor(Condition handedBaton) {
    this.handedBaton = handedBaton;
  }
}
