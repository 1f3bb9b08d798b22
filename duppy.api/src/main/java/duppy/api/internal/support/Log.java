package duppy.api.internal.support;

import java.lang.System.Logger.Level;
import org.jspecify.annotations.Nullable;

/** The scheduler's own messages. Nothing here throws. */
public final class Log {
  // Made now: the first use of a constant takes memory, which may be what has run out.
  private static final String HANDLER_FAILED = "A handler given to the scheduler failed.".intern();
  private static final String ON_ERROR_FAILED =
      "A task failed, and onError could not take it.".intern();
  private static final Level ERROR = Level.ERROR;

  private Log() {}

  /** For the failure of a listener or a hook, which has no priority. */
  public static void handlerFailed(Throwable failure) {
    write(ERROR, HANDLER_FAILED, failure);
  }

  public static void onErrorFailed(Throwable ofTask, Throwable ofHandler) {
    write(ERROR, ON_ERROR_FAILED, ofTask);
    handlerFailed(ofHandler);
  }

  /** A name, a priority's text or a socket's path cannot start a line of its own. */
  public static String oneLine(String text) {
    return text.replaceAll("[\\p{Cc}\\p{Zl}\\p{Zp}]", "?");
  }

  /** Sends a message to the {@code System.Logger} named {@code duppy}. */
  public static void write(Level level, String message, @Nullable Throwable failure) {
    try {
      System.getLogger("duppy").log(level, message, failure);
    } catch (Throwable ignored) {
      // There is no memory or stack even for this. Keeping the thread matters more.
    }
    // Logging libraries close their outputs in shutdown hooks of their own.
    if (JvmExit.hasBegun()) {
      print(message, failure);
    }
  }

  /** Writes to standard error, which needs no logging library and no new descriptor. */
  public static void print(String message, @Nullable Throwable failure) {
    try {
      System.err.println(message);
      if (failure != null) {
        failure.printStackTrace(System.err);
      }
    } catch (Throwable ignored) {
      // As above.
    }
  }
}
