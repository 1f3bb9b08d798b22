package duppy.jdbc;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Looks for returned connections while callers wait. It has a thread of its own, since the workers
 * may be busy, blocked in this very wait, or stopped. That thread ends soon after the last wait.
 */
final class Lookout {
  /** A connection idles for half a pause after each hold, so this costs a pool under 2%. */
  private static final int LOOKS_PER_HOLD = 32;

  private static final long SHORTEST_PAUSE_NANOS = 50_000;
  private static final long LONGEST_PAUSE_NANOS = 1_000_000;
  private static final long LINGER_NANOS = 1_000_000_000;

  private final LongSupplier look;
  private final AtomicInteger waiters = new AtomicInteger();
  private final AtomicReference<@Nullable Thread> thread = new AtomicReference<>();

  /** Whether the thread has no waiters to look for. */
  private volatile boolean isResting;

  /** {@code look} returns for how long connections are held. */
  Lookout(LongSupplier look) {
    this.look = look;
  }

  int waiters() {
    return waiters.get();
  }

  void addWaiter() {
    waiters.incrementAndGet();
  }

  void removeWaiter() {
    waiters.decrementAndGet();
  }

  /** Call it after {@link #addWaiter}. The thread rests or leaves, and then reads the count. */
  void ensureRunning() {
    Thread running = thread.get();
    if (running == null) {
      start();
    } else if (isResting) {
      LockSupport.unpark(running);
    }
  }

  private void start() {
    Thread made =
        Thread.ofPlatform()
            .name("duppy-jdbc")
            .daemon()
            .inheritInheritableThreadLocals(false)
            .unstarted(this::run);
    if (thread.compareAndSet(null, made)) {
      try {
        made.start();
      } catch (Error noThread) {
        thread.set(null);
        throw noThread;
      }
    }
  }

  private void run() {
    try {
      do {
        lookWhileCallersWait();
      } while (rest());
    } finally {
      thread.set(null);
      // Also after an error, or nobody would look for those who wait now.
      if (waiters.get() > 0) {
        start();
      }
    }
  }

  private void lookWhileCallersWait() {
    while (waiters.get() > 0) {
      long holdNanos = look.getAsLong();
      pause(Math.clamp(holdNanos / LOOKS_PER_HOLD, SHORTEST_PAUSE_NANOS, LONGEST_PAUSE_NANOS));
    }
  }

  /** Returns whether a waiter came before it was time to leave. */
  private boolean rest() {
    long untilNanos = System.nanoTime() + LINGER_NANOS;
    isResting = true;
    for (long left = LINGER_NANOS;
        waiters.get() == 0 && left > 0;
        left = untilNanos - System.nanoTime()) {
      pause(left);
    }
    isResting = false;
    return waiters.get() > 0;
  }

  /** An interrupt would turn every later pause into a spin. */
  private void pause(long nanos) {
    Thread.interrupted();
    LockSupport.parkNanos(this, nanos);
  }
}
