package duppy.io.nio.internal.socket;

import java.io.Closeable;
import java.io.IOException;

/** Closes a resource that a failure keeps from reaching its owner. */
public final class Closing {
  private Closing() {}

  /** Closes {@code resource} without letting a second failure hide the first. */
  public static void after(Throwable failure, Closeable resource) {
    try {
      resource.close();
    } catch (IOException second) {
      failure.addSuppressed(second);
    }
  }
}
