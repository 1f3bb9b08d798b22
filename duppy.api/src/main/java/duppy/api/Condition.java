package duppy.api;

import java.time.Duration;
import java.util.function.BooleanSupplier;

/**
 * Lets computations wait for a predicate without holding a worker. Make the predicate true, then
 * signal: no signal falls between a waiter's check and its wait.
 *
 * <p>The predicate runs on the waiter, under no lock, so what it reads must be thread-safe. It is
 * not called again once it has returned true, so it may claim what it finds.
 */
public interface Condition {
  /**
   * Parks until {@code ready} is true, looking first and then after each signal.
   *
   * @param ready the predicate to wait for
   */
  void await(BooleanSupplier ready);

  /**
   * Parks until {@code ready} is true or {@code timeout} passes, and returns whether it is true.
   *
   * @param timeout the longest to wait
   * @param ready the predicate to wait for
   * @return whether {@code ready} is true
   */
  boolean await(Duration timeout, BooleanSupplier ready);

  /** Wakes the oldest waiter, from any thread. A waiter that is cancelled passes the signal on. */
  void signal();

  /** Wakes every waiter, from any thread. */
  void broadcast();
}
