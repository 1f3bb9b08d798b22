package duppy.api;

/**
 * Says how each priority is run. It is called by whichever thread adds a task or parks.
 *
 * @param <P> the application's priority type
 */
@FunctionalInterface
public interface Classifier<P> {
  /**
   * {@return the class of {@code priority}}
   *
   * @param priority the priority of the task or the park
   */
  Execution classify(P priority);
}
