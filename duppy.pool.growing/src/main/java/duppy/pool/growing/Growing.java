package duppy.pool.growing;

import duppy.api.Pool;

/**
 * Parallel workers that accept every priority, and one more each time ready work has found them all
 * busy for the scheduler's {@code growAfter}. It never shrinks. The spec is {@code growing:1-8}, or
 * {@code growing} to go from one worker to one per core.
 */
public final class Growing {
  private static final int MAX_WORKERS = 1024;

  private Growing() {}

  /**
   * {@return a new pool} Any thread may call this; the first workers start with the scheduler.
   *
   * @param <P> the application's priority type
   * @param initial how many workers to start with, 1 or more
   * @param max how many there may be, from {@code initial} to 1,024
   * @throws IllegalArgumentException if either is outside its range
   */
  public static <P> Pool<P> of(int initial, int max) {
    if (initial < 1 || initial > max || max > MAX_WORKERS) {
      throw new IllegalArgumentException(
          "The growing pool cannot go from %d to %d workers. Keep to 1 <= initial <= max <= %d."
              .formatted(initial, max, MAX_WORKERS));
    }
    return new GrowingPool<>(initial, max);
  }
}
