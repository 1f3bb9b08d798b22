package duppy.api.internal.thread;

import duppy.api.internal.support.Nanos;
import java.util.function.BooleanSupplier;

/** Blocks a caller's thread without losing its interrupt, or spinning because of one. */
public final class Blocking {
  private Blocking() {}

  public static void until(Host host, BooleanSupplier done) {
    until(host, Nanos.NEVER, done);
  }

  /** Whoever makes {@code done} true must unpark the caller. Returns whether it came true. */
  public static boolean until(Host host, long deadlineNanos, BooleanSupplier done) {
    boolean interrupted = false;
    try {
      while (!done.getAsBoolean()) {
        if (deadlineNanos != Nanos.NEVER && host.nowNanos() >= deadlineNanos) {
          return false;
        }
        interrupted |= Thread.interrupted();
        host.park(deadlineNanos, Host.Pause.BLOCKED);
      }
      return true;
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** Waits for a thread that has nothing left to do but end. */
  public static void join(Thread thread) {
    boolean interrupted = false;
    while (thread.isAlive()) {
      try {
        thread.join();
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
