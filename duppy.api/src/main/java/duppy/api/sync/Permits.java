package duppy.api.sync;

import duppy.api.Scheduler;
import duppy.api.internal.engine.Engine;
import java.time.Duration;

/**
 * A semaphore that serves the most urgent waiter first. Put one in front of anything that serves in
 * order of arrival, such as a connection pool. A release happens-before the acquire that it allows.
 *
 * <p>Within a rank, the flows of the waiters' {@linkplain Gate tickets} share the permits by time.
 * No waiter starves: those that have waited 100 ms share a twentieth of the grants, oldest first.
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

  /**
   * Keeps the last {@code count} free permits for {@code rank} and the more urgent ones. It
   * replaces an earlier reserve for that rank. Any code may call it, and it never waits.
   *
   * @param count from 0, which ends the reserve, to the number of permits
   * @param rank the least urgent rank that may take them
   * @return these permits
   */
  Permits reserve(int count, int rank);

  /**
   * Changes how many permits there are. Those that are held stay held, so after a cut nobody gets
   * one until enough have come back. A reserve that no longer fits leaves one permit to the other
   * ranks. Any code may call it, and it never waits.
   *
   * @param count 0 or more
   */
  void resize(int count);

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
   * Gives a permit to the next waiter, or keeps it for a later one. Any code may, whether it took
   * one or not.
   */
  void release();
}
