package duppy.api.internal.engine;

import duppy.api.Pool;
import duppy.api.internal.computation.Computations;
import duppy.api.internal.support.Log;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What stands in for the settings that a builder was not given. A null pool is looked up. */
public record Fallbacks<P>(
    @Nullable Pool<P> pool,
    BiConsumer<? super P, ? super Throwable> onError,
    Consumer<? super Throwable> onFatal) {
  static <P> Fallbacks<P> standard() {
    return new Fallbacks<>(
        null,
        Fallbacks::reportUncaught,
        _ -> {
          Log.print("Duppy's event loop crashed, so the JVM exits.", null);
          System.exit(1);
        });
  }

  /** A crash reporter is the JVM's default handler, and hears of failures on other threads so. */
  private static void reportUncaught(Object priority, Throwable failure) {
    Log.write(System.Logger.Level.ERROR, describeFailed(priority) + " failed.", failure);
    Thread.UncaughtExceptionHandler handler = Thread.getDefaultUncaughtExceptionHandler();
    if (handler != null) {
      handler.uncaughtException(Thread.currentThread(), failure);
    }
  }

  /** For {@code onError}, which runs on the thread of a computation that has failed. */
  public static String describeFailed(Object priority) {
    String name = Computations.nameOfCaller();
    return Log.oneLine(
        (name == null ? "A task" : "The computation \"" + name + "\"")
            + " of priority "
            + priority);
  }
}
