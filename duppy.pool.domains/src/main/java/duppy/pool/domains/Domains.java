package duppy.pool.domains;

import duppy.api.Pool;
import java.util.Collections;

/**
 * A fixed number of workers, each a platform thread that accepts every priority. The spec is {@code
 * domains:4}, or {@code domains} for one worker per core.
 */
public final class Domains {
  private static final int MAX_WORKERS = 1024;

  private Domains() {}

  /**
   * {@return a new pool} Any thread may call this; the workers start with the scheduler.
   *
   * @param <P> the application's priority type
   * @param workers from 1 to 1,024
   * @throws IllegalArgumentException if {@code workers} is outside that range
   */
  public static <P> Pool<P> of(int workers) {
    if (workers < 1 || workers > MAX_WORKERS) {
      throw new IllegalArgumentException(
          "The domains pool takes 1 to " + MAX_WORKERS + " workers, not " + workers + ".");
    }
    return new FixedPool<P>("domains", Collections.nCopies(workers, Pool.acceptAll()));
  }
}
