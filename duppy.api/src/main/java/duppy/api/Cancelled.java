package duppy.api;

/**
 * Thrown by a park after a cancel, a stop, a timeout, or the interrupt of a ranked thread. It is an
 * {@link Error} so that a loop which catches {@link Exception} still ends. Let it pass: it is not
 * reported as a failure.
 */
public final class Cancelled extends Error {
  private static final long serialVersionUID = 1;

  /**
   * Makes one without a stack trace, since a stop may unwind a million computations.
   *
   * @param message why the park ended
   */
  public Cancelled(String message) {
    super(message, null, true, false);
  }
}
