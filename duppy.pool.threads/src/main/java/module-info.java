import org.jspecify.annotations.NullMarked;

/**
 * Provides the pool {@code threads[:WORKERS]}.
 *
 * @provides duppy.api.spi.PoolProvider
 */
@NullMarked
module duppy.pool.threads {
  requires transitive duppy.api;

  exports duppy.pool.threads;

  provides duppy.api.spi.PoolProvider with
      duppy.pool.threads.internal.ThreadsProvider;
}
