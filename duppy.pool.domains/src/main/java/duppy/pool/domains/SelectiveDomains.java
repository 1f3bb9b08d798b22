package duppy.pool.domains;

import duppy.api.Pool;
import java.util.List;
import java.util.function.Predicate;

/**
 * Parallel workers that each accept some priorities only, so that one can be kept free for urgent
 * work. The spec has a rank or a range of ranks for each worker: {@code
 * selective-domains:0-7,8-63}.
 */
public final class SelectiveDomains {
  private static final int MAX_WORKERS = 64;

  private SelectiveDomains() {}

  /**
   * {@return a new pool} Any thread may call this; the workers start with the scheduler.
   *
   * @param <P> the application's priority type
   * @param accepts one predicate for each worker, 1 to 64 of them. They may overlap, and are called
   *     by whichever thread adds a task or parks.
   * @throws IllegalArgumentException if there are none, or too many
   */
  public static <P> Pool<P> of(List<? extends Predicate<? super P>> accepts) {
    List<Predicate<? super P>> workers = List.copyOf(accepts);
    if (workers.isEmpty() || workers.size() > MAX_WORKERS) {
      throw new IllegalArgumentException(
          "The selective-domains pool takes 1 to %d workers, not %d."
              .formatted(MAX_WORKERS, workers.size()));
    }
    return new FixedPool<>("selective-domains", workers);
  }
}
