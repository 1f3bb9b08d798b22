package duppy.api.internal.support;

import java.util.concurrent.locks.LockSupport;

/** For a step that found the heap full, and must be tried again because work would be lost. */
public final class FullHeap {
  private static final long PAUSE_NANOS = 5 * Nanos.MILLI;

  static {
    // Linking the calls takes memory too.
    LockSupport.parkNanos(0);
    spin(0);
    var _ = Thread.currentThread().isVirtual();
  }

  private FullHeap() {}

  /** Each failed allocation costs a full collection, so this leaves other threads some time. */
  public static void pause() {
    if (Thread.currentThread().isVirtual()) {
      // The JDK never wakes a virtual thread whose timer it had no memory to set.
      spin(PAUSE_NANOS);
    } else {
      LockSupport.parkNanos(PAUSE_NANOS);
    }
  }

  private static void spin(long nanos) {
    long began = System.nanoTime();
    do {
      Thread.onSpinWait();
    } while (System.nanoTime() - began < nanos);
  }
}
