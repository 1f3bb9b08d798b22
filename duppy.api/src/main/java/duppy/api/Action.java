package duppy.api;

/** A body that has no result. */
@FunctionalInterface
public interface Action {
  /**
   * Does the work.
   *
   * @throws Exception if it fails
   */
  void run() throws Exception;
}
