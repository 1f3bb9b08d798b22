package duppy.api.internal.platform;

import duppy.api.internal.jdk.VirtualThreads;
import duppy.api.internal.support.Nanos;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.concurrent.locks.LockSupport;

/**
 * Guards a few pointer moves. It keeps no queue of waiters, so a virtual thread that finds no
 * carrier cannot hold up a worker behind it, and unlocking is a plain store. Not reentrant.
 */
public final class SpinLock {
  private static final AtomicIntegerFieldUpdater<SpinLock> HELD =
      AtomicIntegerFieldUpdater.newUpdater(SpinLock.class, "held");
  private static final int PAUSES_PER_TRY = 128;
  private static final int TRIES_BEFORE_SLEEP = 4;
  private static final long FIRST_SLEEP_NANOS = 10 * Nanos.MICRO;

  static {
    // Waiting for a lock must load no class: the heap or the stack may be full by then.
    VirtualThreads.pin().close();
  }

  private volatile int held;

  public void lock() {
    if (!HELD.compareAndSet(this, 0, 1)) {
      contend();
    }
  }

  public void unlock() {
    HELD.lazySet(this, 0);
  }

  private static void stayAway() {
    for (int i = 0; i < PAUSES_PER_TRY; i++) {
      Thread.onSpinWait();
    }
  }

  private boolean tryAgain() {
    return held == 0 && HELD.compareAndSet(this, 0, 1);
  }

  private void contend() {
    for (int tries = 0; tries < TRIES_BEFORE_SLEEP; tries++) {
      // Staying away lets the holder keep the guarded data in its cache for a few rounds.
      stayAway();
      if (tryAgain()) {
        return;
      }
    }
    // The holder has lost its core. A ranked thread that left its carrier would wait for its rank.
    long nanos = FIRST_SLEEP_NANOS;
    boolean interrupted = false;
    do {
      interrupted |= Thread.interrupted();
      try (var _ = VirtualThreads.pin()) {
        LockSupport.parkNanos(this, nanos);
      }
      nanos = Math.min(2 * nanos, Nanos.MILLI);
    } while (!tryAgain());
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    // The caller may be inside unpark or Thread.start, and count on a permit that this used up.
    LockSupport.unpark(Thread.currentThread());
  }
}
