package duppy.jdbc;

import java.util.function.IntConsumer;

/** How many connections may be out: the size that was given, until the pool's maximum changes. */
final class Size {
  private final Pool pool;
  private final int given;
  private final int firstMaximum;
  private final IntConsumer onChange;

  private volatile boolean followsPool;
  private volatile int current;

  Size(Pool pool, int given, IntConsumer onChange) {
    this.pool = pool;
    this.given = given;
    this.onChange = onChange;
    firstMaximum = pool.maximum();
    current = given;
  }

  /** Looks at the pool, and returns the size. */
  int update() {
    int wanted = wanted();
    if (wanted != current) {
      change(wanted);
    }
    return wanted;
  }

  private int wanted() {
    int maximum = pool.maximum();
    if (maximum <= 0) {
      return given;
    }
    if (maximum != firstMaximum && !followsPool) {
      followsPool = true;
    }
    // A pool that was shrunk goes on lending its surplus until that retires.
    return followsPool ? Math.max(maximum, pool.opened()) : Math.min(maximum, given);
  }

  private synchronized void change(int wanted) {
    onChange.accept(wanted);
    current = wanted;
  }
}
