package duppy.api.internal.engine;

import duppy.api.Cancelled;
import duppy.api.internal.monitor.RateLimit;
import duppy.api.internal.support.JvmExit;
import duppy.api.internal.support.Log;
import duppy.api.internal.thread.Host;
import java.lang.System.Logger.Level;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** Sends failures where they belong. Nothing here throws. */
public final class Failures {
  // Not constants: the first use of one takes memory, which may be what has run out.
  private static final String ON_ERROR_FAILED =
      "A task failed, and onError could not take it.".intern();
  private static final String HANDLER_FAILED = "A handler given to the scheduler failed.".intern();
  private static final Level ERROR = Level.ERROR;

  private final Core core;
  private final LongAdder count = new LongAdder();
  private final RateLimit noThreadWarnings = new RateLimit();

  Failures(Core core) {
    this.core = core;
  }

  /** The default {@code onError}. */
  static void log(Object priority, Throwable failure) {
    Log.write(Level.ERROR, "A task of priority " + priority + " failed.", failure);
  }

  /** The default {@code onFatal}. The cause has been printed by then. */
  static void exit() {
    Log.print("Duppy's event loop crashed, so the JVM exits.", null);
    System.exit(1);
  }

  public long count() {
    return count.sum();
  }

  public void report(Object priority, Throwable failure) {
    try {
      if (failure instanceof Cancelled && core.lifecycle.isClosed()) {
        return;
      }
      count.increment();
      core.settings.onError(priority, failure);
    } catch (Throwable second) {
      Log.write(ERROR, ON_ERROR_FAILED, failure);
      reportHandler(second);
    }
  }

  /** Closes a result that a cancel has left nobody to receive. */
  public void closeUnwanted(Object priority, @Nullable Object result) {
    if (result instanceof AutoCloseable resource) {
      try {
        resource.close();
      } catch (Throwable failure) {
        report(priority, failure);
      }
    }
  }

  /** For the failure of a listener or a hook, which has no priority. */
  public void reportHandler(Throwable failure) {
    Log.write(ERROR, HANDLER_FAILED, failure);
  }

  public void reportNoThread(Throwable cause) {
    if (noThreadWarnings.allows(core.host.nowNanos())) {
      try {
        String message = "Could not start a thread for a Threaded task. The task waits for one.";
        Log.write(Level.WARNING, message, cause);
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
      if (JvmExit.hasBegun()) {
        return;
      }
      Thread.ofPlatform()
          .name(core.crew.name(Host.Role.REPORTER) + "-fatal")
          .daemon(false)
          .start(() -> core.settings.onFatal(cause));
    } catch (OutOfMemoryError noThread) {
      Log.write(Level.ERROR, "The event loop crashed, and onFatal could not be run.", cause);
    }
  }
}
