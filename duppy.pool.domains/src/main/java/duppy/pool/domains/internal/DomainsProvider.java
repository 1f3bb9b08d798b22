package duppy.pool.domains.internal;

import duppy.api.Pool;
import duppy.api.spi.PoolProvider;
import duppy.pool.domains.Domains;
import java.util.function.ToIntFunction;

/** Reads {@code domains[:WORKERS]}. */
public final class DomainsProvider implements PoolProvider {
  @Override
  public String name() {
    return "domains";
  }

  @Override
  public <P> Pool<P> create(String arguments, ToIntFunction<? super P> rank) {
    if (arguments.isEmpty()) {
      return Domains.of(Runtime.getRuntime().availableProcessors());
    }
    if (!arguments.matches("\\d{1,9}")) {
      throw new IllegalArgumentException(
          "\"" + arguments + "\" is not a number of workers from 1 to 1024. Write domains:4.");
    }
    return Domains.of(Integer.parseInt(arguments));
  }
}
