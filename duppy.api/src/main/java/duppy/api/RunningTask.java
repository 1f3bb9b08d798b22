package duppy.api;

import java.time.Duration;
import java.util.List;

/**
 * A body that was seen running.
 *
 * @param <P> the application's priority type
 * @param priority its priority
 * @param thread the name of the thread that it ran on; for a ranked thread or a named computation,
 *     its own name
 * @param duration how long it had been seen running
 * @param stack where it was; for a computation, the computation's own stack
 */
public record RunningTask<P>(
    P priority, String thread, Duration duration, List<StackTraceElement> stack) {
  /**
   * Copies the stack.
   *
   * @param priority its priority
   * @param thread the name of its thread
   * @param duration how long it had been seen running
   * @param stack where it was
   */
  public RunningTask {
    stack = List.copyOf(stack);
  }
}
