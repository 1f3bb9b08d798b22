package duppy.pool.domains;

import duppy.api.Pool;
import java.util.List;
import java.util.function.Predicate;

/** A pool that is nothing but its workers. */
record FixedPool<P>(String name, List<Predicate<? super P>> workers) implements Pool<P> {

  @Override
  public boolean hasHooks() {
    return false;
  }
}
