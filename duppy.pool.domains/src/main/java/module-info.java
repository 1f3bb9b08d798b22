import org.jspecify.annotations.NullMarked;

/**
 * Provides the pools {@code domains[:WORKERS]} and {@code selective-domains:RANKS,RANKS...}.
 *
 * @provides duppy.api.spi.PoolProvider
 */
@NullMarked
module duppy.pool.domains {
  requires transitive duppy.api;

  exports duppy.pool.domains;

  provides duppy.api.spi.PoolProvider with
      duppy.pool.domains.internal.DomainsProvider,
      duppy.pool.domains.internal.SelectiveDomainsProvider;
}
