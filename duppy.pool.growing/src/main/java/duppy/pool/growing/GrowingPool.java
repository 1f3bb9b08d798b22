package duppy.pool.growing;

import duppy.api.Pool;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;

/** Answers saturation with another worker, until there are {@code max}. */
record GrowingPool<P>(int initial, int max) implements Pool<P> {
  @Override
  public String name() {
    return "growing";
  }

  @Override
  public List<Predicate<? super P>> workers() {
    return Collections.nCopies(initial, Pool.acceptAll());
  }

  @Override
  public boolean shouldGrow(int workers) {
    return workers < max;
  }

  @Override
  public boolean hasHooks() {
    return false;
  }
}
