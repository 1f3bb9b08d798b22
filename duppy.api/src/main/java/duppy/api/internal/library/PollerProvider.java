package duppy.api.internal.library;

import java.io.IOException;

/** Provides channel readiness. A scheduler uses the first provider that it finds. */
public interface PollerProvider {
  /**
   * {@return a new poller} A scheduler opens one for each worker, when first needed.
   *
   * @throws IOException if the system cannot open one
   */
  Poller open() throws IOException;
}
