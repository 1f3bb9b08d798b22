package duppy.api;

/**
 * Says how each priority is run. It is called by whichever thread adds a task or parks.
 *
 * @param <P> the application's priority type
 */
@FunctionalInterface
public interface Classifier<P> {
  /** Returns the class of {@code priority}. */
  Execution classify(P priority);
}
