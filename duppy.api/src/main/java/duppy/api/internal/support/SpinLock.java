package duppy.api.internal.support;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.locks.LockSupport;

/**
 * Guards a few pointer moves. It keeps no queue of waiters, so a virtual thread that finds no
 * carrier cannot hold up a worker behind it, and unlocking is a plain store. Not reentrant.
 */
public final class SpinLock {
  private static final VarHandle HELD = Handles.field(MethodHandles.lookup(), "held", int.class);
  private static final int FIRST_PAUSE = 128;
  private static final int LONGEST_PAUSE = 512;
  private static final int TRIES_BEFORE_SLEEP = 6;

  /** A holder whose stack is too full to call {@link #unlock} stores 0 here. */
  public volatile int held;

  public void lock() {
    if (!HELD.compareAndSet(this, 0, 1)) {
      contend();
    }
  }

  public void unlock() {
    try {
      HELD.setRelease(this, 0);
    } catch (StackOverflowError full) {
      // Until it is compiled, that store takes one frame more than locking did.
      held = 0;
    }
  }

  private void contend() {
    int pause = FIRST_PAUSE;
    int tries = 0;
    for (; held != 0 || !HELD.compareAndSet(this, 0, 1); tries++) {
      if (tries < TRIES_BEFORE_SLEEP) {
        // Staying away lets the holder keep the guarded data in its cache for a few rounds.
        stayAway(pause);
        pause = Math.min(pause * 2, LONGEST_PAUSE);
      } else {
        // The holder has lost its core, perhaps to this thread.
        LockSupport.parkNanos(this, 1);
      }
    }
    if (tries > TRIES_BEFORE_SLEEP) {
      // The caller may be inside unpark or Thread.start, and count on a permit that this used up.
      LockSupport.unpark(Thread.currentThread());
    }
  }

  private static void stayAway(int pauses) {
    for (int i = 0; i < pauses; i++) {
      Thread.onSpinWait();
    }
  }
}
