package duppy.pool.growing.internal;

import duppy.api.Pool;
import duppy.api.spi.PoolProvider;
import duppy.pool.growing.Growing;
import java.util.function.ToIntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads {@code growing[:INITIAL-MAX]}. */
public final class GrowingProvider implements PoolProvider {
  private static final Pattern SIZES = Pattern.compile("(\\d{1,9})\\s*-\\s*(\\d{1,9})");

  @Override
  public String name() {
    return "growing";
  }

  @Override
  public <P> Pool<P> create(String arguments, ToIntFunction<? super P> rank) {
    if (arguments.isEmpty()) {
      return Growing.of(1, Runtime.getRuntime().availableProcessors());
    }
    Matcher sizes = SIZES.matcher(arguments);
    if (!sizes.matches()) {
      throw new IllegalArgumentException(
          "\"" + arguments + "\" is not a range of workers within 1-1024. Write growing:1-8.");
    }
    return Growing.of(Integer.parseInt(sizes.group(1)), Integer.parseInt(sizes.group(2)));
  }
}
