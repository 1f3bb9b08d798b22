package duppy.api.spi;

import java.io.IOException;

/** Provides channel readiness. A scheduler uses the first provider that it finds. */
public interface PollerProvider {
  /** Returns a new poller. A scheduler opens one for each worker, when first needed. */
  Poller open() throws IOException;
}
