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
        (priority, failure) ->
            Log.write(System.Logger.Level.ERROR, describeFailed(priority) + " failed.", failure),
        _ -> {
          Log.print("Duppy's event loop crashed, so the JVM exits.", null);
          System.exit(1);
        });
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
