package duppy.pool.threads.internal;

import duppy.api.Pool;
import duppy.api.spi.PoolProvider;
import duppy.pool.threads.Threads;
import java.util.Collections;
import java.util.function.ToIntFunction;

/** Reads {@code threads[:WORKERS]}. */
public final class ThreadsProvider implements PoolProvider {
  @Override
  public String name() {
    return "threads";
  }

  @Override
  public <P> Pool<P> create(String arguments, ToIntFunction<? super P> rank) {
    return Threads.of(Collections.nCopies(workers(arguments), Pool.<P>acceptAll()));
  }

  private static int workers(String arguments) {
    if (arguments.isEmpty()) {
      return Runtime.getRuntime().availableProcessors();
    }
    if (!arguments.matches("\\d{1,9}")) {
      throw new IllegalArgumentException(
          "\"" + arguments + "\" is not a number of workers from 1 to 1024. Write threads:2.");
    }
    return Integer.parseInt(arguments);
  }
}
