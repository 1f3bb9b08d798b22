package duppy.api.sync;

import duppy.api.Scheduler;
import duppy.api.internal.engine.Engine;
import java.time.Duration;

/**
 * A semaphore that serves the most urgent waiter first. Put one in front of anything that serves in
 * order of arrival, such as a connection pool. A release happens-before the acquire that it allows.
 */
public interface Permits {
  /**
   * {@return new permits}
   *
   * @param scheduler the scheduler whose work waits for them
   * @param count how many there are at first, 0 or more
   */
  static Permits of(Scheduler<?> scheduler, int count) {
    return Engine.syncOf(scheduler).newPermits(count);
  }

  /** Takes a permit, and waits for one if there is none. */
  void acquire();

  /** {@return whether it took a permit} It never waits, and so works anywhere. */
  boolean tryAcquire();

  /**
   * {@return whether it took a permit within {@code timeout}}
   *
   * @param timeout the longest to wait
   */
  boolean tryAcquire(Duration timeout);

  /**
   * Gives a permit to the first waiter, or keeps it for the next. Any code may, whether it took one
   * or not.
   */
  void release();
}
