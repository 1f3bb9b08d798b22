package duppy.api.internal.computation;

import duppy.api.Cancelled;
import duppy.api.internal.cancel.Cancellable;
import duppy.api.internal.cancel.Regions;
import duppy.api.internal.platform.VirtualThreads;
import duppy.api.internal.queue.PriorityLevel;
import duppy.api.internal.task.Tasks;
import duppy.api.internal.wait.Wait;
import duppy.api.internal.wait.Waits;
import org.jspecify.annotations.Nullable;

/** What can park and so give up its worker: a computation or a ranked thread. */
public interface Parkable extends Cancellable {
  /** Returns what is calling, of any scheduler. A ranked thread is its own continuation. */
  static @Nullable Parkable ofCaller() {
    return VirtualThreads.continuationOf(Thread.currentThread()) instanceof Parkable ranked
        ? ranked
        : ComputationJob.ofCaller();
  }

  /** Returns the tasks of its scheduler. */
  Tasks tasks();

  Object priority();

  /** Returns the level of its own priority. */
  PriorityLevel level();

  /** Returns the rank that it has from the waiters of its mutexes, or 64. */
  int inheritedRank();

  /** Sets that rank. Any thread may, one at a time. */
  void inherit(int rank);

  /** A computation's thread also runs {@code onError}, when its body has ended. */
  boolean isFinished();

  Wait newWait(Waits waits, PriorityLevel nextLevel);

  /** Called by the body. Without a wait, it is ready again at once. */
  void park(@Nullable Wait awaited, Object nextPriority, PriorityLevel nextLevel);

  /** Returns whether it may no longer wait. Any thread may ask. */
  boolean mustUnwind();

  Cancelled cancellation();

  boolean isBlocking();

  void setBlocking(boolean blocking);

  /** Notes that the body has left the pool's hooks, and stays outside them after a park. */
  void noteUnlocked();

  void relock();

  /** Called by the body, which is about to enter a region. */
  Regions openRegions();
}
