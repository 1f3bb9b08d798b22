import org.jspecify.annotations.NullMarked;

/**
 * Provides the pool {@code growing[:INITIAL-MAX]}.
 *
 * @provides duppy.api.spi.PoolProvider
 */
@NullMarked
module duppy.pool.growing {
  requires transitive duppy.api;

  exports duppy.pool.growing;

  provides duppy.api.spi.PoolProvider with
      duppy.pool.growing.internal.GrowingProvider;
}
