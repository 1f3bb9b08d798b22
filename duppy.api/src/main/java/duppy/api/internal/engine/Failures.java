package duppy.api.internal.engine;

import duppy.api.Cancelled;
import duppy.api.internal.monitor.RateLimit;
import duppy.api.internal.thread.Host;
import java.lang.System.Logger.Level;
import java.util.concurrent.atomic.LongAdder;

/** Sends failures where they belong. Nothing here throws. */
public final class Failures {
  private final Core core;
  private final LongAdder count = new LongAdder();
  private final RateLimit noThreadWarnings = new RateLimit();

  Failures(Core core) {
    this.core = core;
  }

  public static System.Logger logger() {
    return System.getLogger("duppy");
  }

  /** The default {@code onError}. */
  static void log(Object priority, Throwable failure) {
    logger().log(Level.ERROR, "A task of priority " + priority + " failed.", failure);
  }

  /** The default {@code onFatal}. */
  static void printAndExit(Throwable cause) {
    System.err.println("Duppy's event loop crashed, so the JVM exits.");
    cause.printStackTrace(System.err);
    System.exit(1);
  }

  public long count() {
    return count.sum();
  }

  public void report(Object priority, Throwable failure) {
    if (failure instanceof Cancelled && core.lifecycle.isClosed()) {
      return;
    }
    try {
      count.increment();
      core.settings.onError(priority, failure);
    } catch (Throwable second) {
      logQuietly(Level.ERROR, "A task failed, and onError could not take it.", failure);
      reportHandler(second);
    }
  }

  /** For the failure of a listener or a hook, which has no priority. */
  public void reportHandler(Throwable failure) {
    logQuietly(Level.ERROR, "A handler given to the scheduler failed.", failure);
  }

  public void reportNoThread(Throwable cause) {
    if (noThreadWarnings.allows(core.host.nowNanos())) {
      try {
        String message = "Could not start a thread for a Threaded task. The task waits for one.";
        logQuietly(Level.WARNING, message, cause);
        core.log(message);
      } catch (OutOfMemoryError full) {
        // Keeping the worker matters more than the message.
      }
    }
  }

  /**
   * Nobody joins this thread: it may be in {@code System.exit}, waiting for a hook that stops us.
   */
  void reportFatal(Throwable cause) {
    try {
      if (jvmIsExiting()) {
        return;
      }
      Thread.ofPlatform()
          .name(core.crew.name(Host.Role.REPORTER) + "-fatal")
          .daemon(false)
          .start(() -> core.settings.onFatal(cause));
    } catch (OutOfMemoryError noThread) {
      logQuietly(Level.ERROR, "The event loop crashed, and onFatal could not be run.", cause);
    }
  }

  private static boolean jvmIsExiting() {
    try {
      Runtime.getRuntime().removeShutdownHook(Thread.currentThread());
      return false;
    } catch (IllegalStateException exiting) {
      return true;
    }
  }

  private static void logQuietly(Level level, String message, Throwable failure) {
    try {
      logger().log(level, message, failure);
    } catch (Throwable ignored) {
      // Out of memory or stack even for this. Keeping the thread matters more than the message.
    }
  }
}
