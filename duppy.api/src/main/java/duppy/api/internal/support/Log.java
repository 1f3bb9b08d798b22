package duppy.api.internal.support;

import java.lang.System.Logger.Level;
import org.jspecify.annotations.Nullable;

/** The scheduler's own messages. Nothing here throws. */
public final class Log {
  private Log() {}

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
