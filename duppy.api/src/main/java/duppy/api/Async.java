package duppy.api;

/** A task that sleeps until any thread wakes it. Its runs never overlap. */
public interface Async {
  /**
   * Makes the task run: now if it sleeps or waits out a delay, and once more if it is running. What
   * the caller did before happens-before that run.
   *
   * @throws IllegalStateException after {@link #stop}
   */
  void wakeUp();

  /**
   * Ends the task. A run in progress finishes, and no other starts.
   *
   * @throws IllegalStateException if it was stopped before
   */
  void stop();
}
