package duppy.api;

/** Work that was added to a scheduler. */
public interface Handle {
  /**
   * Cancels the work, from any thread. A running body is not interrupted.
   *
   * @return for {@code submit} and {@code schedule}, whether the body will never start; for a chain
   *     of tasks, an {@code every} or a computation, whether this is the first cancel of an
   *     unfinished one, after which no later step starts
   */
  boolean cancel();
}
