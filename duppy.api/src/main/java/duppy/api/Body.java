package duppy.api;

import org.jspecify.annotations.Nullable;

/**
 * A function whose checked exception keeps its type on the way back to the caller.
 *
 * @param <T> what it returns
 * @param <X> what it throws
 */
@FunctionalInterface
public interface Body<T extends @Nullable Object, X extends Exception> {
  /**
   * Runs the function.
   *
   * @return its result
   * @throws X if it fails
   */
  T run() throws X;
}
