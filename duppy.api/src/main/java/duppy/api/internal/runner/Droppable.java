package duppy.api.internal.runner;

/** A task that must hear if it was accepted and will never run. */
public interface Droppable {
  /** Called in place of the task when a stop drops it, on a thread where user code may run. */
  void dropped();

  /**
   * Returns whether {@link #dropped} runs a user's code, and so needs the pool's turn. A mere
   * notice must not wait for the turn, whose holder may be waiting for the notice.
   */
  default boolean runsCallbacks() {
    return false;
  }

  /** As {@code Job.isPeriodic}. */
  default boolean isPeriodic() {
    return false;
  }
}
