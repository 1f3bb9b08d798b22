package duppy.api.sync;

import duppy.api.Scheduler;
import duppy.api.internal.engine.Engine;
import java.time.Duration;

/**
 * A lock that may be held across a park, and that serves the most urgent waiter first. While a more
 * urgent waiter waits, the holder runs at that waiter's rank, and so does the holder of any mutex
 * that it waits for in turn. A release happens-before the next acquire.
 *
 * <p>It is not reentrant: acquiring it twice throws {@link IllegalStateException}.
 */
public interface Mutex {
  /**
   * {@return a new mutex}
   *
   * @param scheduler the scheduler whose work waits for it
   */
  static Mutex of(Scheduler<?> scheduler) {
    return Engine.syncOf(scheduler).newMutex();
  }

  /** Takes the mutex, and waits for it if it is held. */
  void acquire();

  /** {@return whether it took the mutex} It never waits, and so works anywhere. */
  boolean tryAcquire();

  /**
   * {@return whether it took the mutex within {@code timeout}}
   *
   * @param timeout the longest to wait
   */
  boolean tryAcquire(Duration timeout);

  /**
   * Gives the mutex to the first waiter, or frees it.
   *
   * @throws IllegalStateException if the caller does not hold it
   */
  void release();
}
