package duppy.testkit.internal.time;

import duppy.api.internal.support.Nanos;
import java.util.concurrent.locks.Condition;
import org.jspecify.annotations.Nullable;

/**
 * A thread that can be picked to run: an engine thread with the computation that it is running, or
 * the driver. Its fields are guarded by the platform's lock.
 */
final class SimulatedThread {
  final Condition chosen;

  /** The thread that last began to wait for it. */
  @Nullable Thread sleeper;

  /** It was unparked, or has no reason to wait. */
  boolean awake = true;

  /** It waits in the middle of user code, and so may be holding a worker or a slot. */
  boolean blocked;

  /** It wakes whenever another thread has run. */
  boolean watching;

  long deadlineNanos = Nanos.NEVER;

  SimulatedThread(Condition chosen) {
    this.chosen = chosen;
  }
}
