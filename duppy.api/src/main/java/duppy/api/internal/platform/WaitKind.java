package duppy.api.internal.platform;

import duppy.api.ivar.IVar;
import java.util.Queue;
import java.util.concurrent.Future;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;

/** What a thread waits for, as far as its state and its blocker tell. They never tell for whom. */
public enum WaitKind {
  /** It runs, sleeps, waits for a socket, or waits for an event of Duppy's own. */
  NONE,
  /** It waits on a condition or a queue, and so may be a consumer with nothing to do. */
  IDLE,
  /** It waits for a latch, a future, a permit or the like, which another thread may owe it. */
  RESULT,
  /** It waits for a lock or a monitor. */
  LOCK;

  /** Marks a blocker of Duppy's own that stands for a {@link #RESULT}. */
  public interface Owed {}

  public static WaitKind of(Thread thread) {
    Thread.State state = thread.getState();
    if (state == Thread.State.BLOCKED) {
      return LOCK;
    }
    Object blocker = state == Thread.State.RUNNABLE ? null : LockSupport.getBlocker(thread);
    return blocker == null ? NONE : ofBlocker(blocker);
  }

  private static WaitKind ofBlocker(Object blocker) {
    if (blocker instanceof Condition || blocker instanceof Queue<?>) {
      return IDLE;
    }
    if (blocker instanceof Future<?> || blocker instanceof IVar<?> || blocker instanceof Owed) {
      return RESULT;
    }
    Class<?> type = blocker.getClass();
    if (type.getPackageName().equals(Lock.class.getPackageName())) {
      return LOCK;
    }
    return type.getName().startsWith("duppy.api.") ? NONE : RESULT;
  }
}
