package duppy.api.internal.ivar;

import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.ArrayDeque;

/**
 * Bounds how deep callbacks nest on one thread. Work that would pass the limit is postponed, and
 * the deepest frame runs it as it leaves, so shallower callers see everything happen in place.
 */
final class Trampoline {
  private static final int MAX_DEPTH = 16;

  /**
   * Weak, or a thread that outlives the application would keep Duppy's classes loaded. One that is
   * in use is held by the frames that have entered it.
   */
  private static final ThreadLocal<WeakReference<Trampoline>> CURRENT =
      ThreadLocal.withInitial(() -> new WeakReference<>(new Trampoline()));

  private final ArrayDeque<Runnable> postponed = new ArrayDeque<>(2);
  private int depth;

  private Trampoline() {}

  static Trampoline current() {
    Trampoline own = CURRENT.get().get();
    if (own == null) {
      own = new Trampoline();
      CURRENT.set(new WeakReference<>(own));
    }
    return own;
  }

  /** Gives an exception that has no caller to go to, to the thread's handler. */
  static void reportUncaught(Throwable failure) {
    Thread thread = Thread.currentThread();
    try {
      thread.getUncaughtExceptionHandler().uncaughtException(thread, failure);
    } catch (Throwable ignored) {
      // As in the JVM, a handler's own exception is dropped: other waiters must still be called.
    }
  }

  /** Returns true if the caller may go on and then {@link #leave}; if not, it must postpone. */
  boolean tryEnter() {
    if (depth == MAX_DEPTH) {
      return false;
    }
    depth++;
    return true;
  }

  void leave() {
    try {
      if (depth == MAX_DEPTH) {
        runPostponed();
      }
    } finally {
      depth--;
      Reference.reachabilityFence(this);
    }
  }

  void postpone(Runnable work) {
    postponed.add(work);
  }

  /** Runs the oldest postponed work, and returns whether there was any. */
  boolean runOnePostponed() {
    Runnable work = postponed.poll();
    if (work == null) {
      return false;
    }
    try {
      work.run();
    } catch (Throwable failure) {
      reportUncaught(failure);
    }
    return true;
  }

  void runPostponed() {
    while (runOnePostponed()) {}
  }
}
