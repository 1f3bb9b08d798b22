package duppy.examples.pool;

import duppy.api.Pool;
import duppy.api.spi.PoolProvider;
import java.util.function.ToIntFunction;

/** Reads {@code capped[:BODIES]}. The default is one body. */
public final class CappedProvider implements PoolProvider {
  @Override
  public String name() {
    return "capped";
  }

  @Override
  public <P> Pool<P> create(String arguments, ToIntFunction<? super P> rank) {
    if (!arguments.matches("\\d{0,9}")) {
      throw new IllegalArgumentException("\"" + arguments + "\" is not a number. Write capped:2.");
    }
    return new CappedPool<>(arguments.isEmpty() ? 1 : Integer.parseInt(arguments));
  }
}
