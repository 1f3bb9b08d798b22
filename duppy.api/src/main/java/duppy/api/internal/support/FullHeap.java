package duppy.api.internal.support;

import java.util.concurrent.locks.LockSupport;

/** For a step that found the heap full, and must be tried again because work would be lost. */
public final class FullHeap {
  private static final long PAUSE_NANOS = 5 * Nanos.MILLI;

  static {
    // Linking the call takes memory too.
    LockSupport.parkNanos(0);
  }

  private FullHeap() {}

  /** Each failed allocation costs a full collection, so this leaves other threads some time. */
  public static void pause() {
    LockSupport.parkNanos(PAUSE_NANOS);
  }
}
