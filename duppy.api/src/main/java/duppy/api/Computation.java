package duppy.api;

import duppy.api.ivar.IVar;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/**
 * Code that reads top to bottom and parks where it would otherwise block. It has a virtual thread
 * of its own, which runs only as a task of the computation's current priority.
 *
 * <p>Its name is that thread's: {@code Thread.currentThread().setName(name)} in the body shows it
 * in dumps, stall reports and the log of failures.
 *
 * @param <T> what it returns
 */
public interface Computation<T extends @Nullable Object> extends Handle {
  /**
   * {@return a read-only cell for the outcome} After a cancel or a stop it fails with {@link
   * CancellationException}, once the {@code finally} blocks have run. Its callbacks run at the
   * priority that the computation began with.
   */
  IVar<T> result();

  /**
   * Waits for the outcome: parks in a computation, and blocks an outside thread.
   *
   * @return what the body returned
   * @throws CompletionException with the failure as its cause
   * @throws CancellationException if it was cancelled or stopped
   * @throws IllegalStateException in a Direct or Immediate task, outside {@code blocking}, if it
   *     has to wait
   */
  T join();
}
