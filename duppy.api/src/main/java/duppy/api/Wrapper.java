package duppy.api;

import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * Goes around every plain body, and once around a whole computation or a thread of {@link
 * Scheduler#threadFactory}, on its own thread.
 *
 * @param <P> the application's priority type
 */
public interface Wrapper<P> {
  /**
   * {@return what runs in place of {@code body}} It is called where the task is added, so it can
   * capture context there. The result is called once for each run of an {@code every} or an {@link
   * Async}, and otherwise once at most.
   *
   * @param <T> what the body returns
   * @param priority the priority at which it was added
   * @param body the work to go around
   */
  <T extends @Nullable Object> Callable<T> wrap(P priority, Callable<T> body);
}
