package duppy.io.nio;

import java.io.IOException;

/** A read reached its size limit, or an {@link Outbox} its capacity. */
public final class TooLongException extends IOException {
  private static final long serialVersionUID = 1;

  /**
   * Makes one.
   *
   * @param message what was too long, and for which limit
   */
  public TooLongException(String message) {
    super(message);
  }
}
