package duppy.pool.threads;

import duppy.api.Pool;
import java.util.List;
import java.util.function.Predicate;

/**
 * Workers that share one turn, so that only one body runs at a time and each sees what the earlier
 * ones wrote. The turn is given by rank, and then by age. A body gives it up only when it ends,
 * parks, waits inside {@code blocking} or calls {@code unlocked}. Threaded tasks run on the workers
 * themselves, with no budget.
 *
 * <p>The spec is {@code threads:2}, or {@code threads} for one worker per core.
 */
public final class Threads {
  private static final int MAX_WORKERS = 1024;
  private static final int MAX_SELECTIVE_WORKERS = 64;

  private Threads() {}

  /**
   * {@return a new pool, with a turn of its own} Any thread may call this; the workers start with
   * the scheduler.
   *
   * @param <P> the application's priority type
   * @param accepts one predicate for each worker: 1 to 64, or up to 1,024 if all are {@link
   *     Pool#acceptAll}. They are called by whichever thread adds a task or parks, without the
   *     turn.
   * @throws IllegalArgumentException if there are none, or too many
   */
  public static <P> Pool<P> of(List<? extends Predicate<? super P>> accepts) {
    int count = accepts.size();
    if (count < 1
        || count > MAX_WORKERS
        || (count > MAX_SELECTIVE_WORKERS
            && !accepts.stream().allMatch(Pool.acceptAll()::equals))) {
      throw new IllegalArgumentException(
          "The threads pool takes 1 to %d workers (%d at most if any is selective), not %d."
              .formatted(MAX_WORKERS, MAX_SELECTIVE_WORKERS, count));
    }
    return new ThreadsPool<P>(List.copyOf(accepts), new Turn());
  }
}
