package duppy.api.spi;

import duppy.api.Pool;
import java.util.function.ToIntFunction;

/**
 * Makes pools from specs. Declare it with {@code provides} in {@code module-info.java}, and under
 * {@code META-INF/services} for the class path.
 */
public interface PoolProvider {
  /** {@return the part of a spec before the colon, in lower case} */
  String name();

  /**
   * {@return a new pool}
   *
   * @param <P> the application's priority type
   * @param arguments the part of the spec after the colon, trimmed; empty asks for the defaults
   * @param rank the scheduler's rank function
   * @throws IllegalArgumentException if the arguments are wrong, saying what form they take
   */
  <P> Pool<P> create(String arguments, ToIntFunction<? super P> rank);
}
