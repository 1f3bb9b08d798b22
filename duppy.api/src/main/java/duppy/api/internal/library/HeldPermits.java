package duppy.api.internal.library;

import org.jspecify.annotations.Nullable;

/**
 * {@link duppy.api.sync.Permits} for a library that stands in for a blocking pool. It names the
 * rank of each wait, and may learn on another thread that a permit is back. Any thread may call any
 * method, whatever it is running and whether or not the scheduler runs.
 */
public interface HeldPermits {
  /** One permit, which remembers the rank and the flow that took it. */
  interface Hold {
    /**
     * Gives it back. Call this once.
     *
     * @param heldNanos what its flow is charged
     */
    void release(long heldNanos);
  }

  /**
   * {@return the caller's rank, which may be a ticket's or inherited}
   *
   * @param none the rank of a caller that has no priority
   */
  int rankOfCaller(int none);

  /**
   * {@return a permit, or null if that rank would have to wait}
   *
   * @param rank from 0 to 63
   */
  @Nullable Hold tryTake(int rank);

  /**
   * Waits as a lock of the JDK does: in real time, and through a cancel or a stop.
   *
   * @param rank from 0 to 63
   * @param timeoutNanos the longest to wait
   * @param blocker what a dump shows that the thread waits for
   * @return a permit, or null after the timeout or an interrupt, whose flag stays set
   */
  @Nullable Hold take(int rank, long timeoutNanos, Object blocker);

  /**
   * Does what {@link duppy.api.sync.Permits#reserve} does.
   *
   * @param count how many to keep
   * @param rank the least urgent rank that may take them
   */
  void reserve(int count, int rank);

  /**
   * Does what {@link duppy.api.sync.Permits#resize} does.
   *
   * @param count 0 or more
   */
  void resize(int count);
}
