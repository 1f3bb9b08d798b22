/** Pools with a fixed set of workers that run in parallel. */
package duppy.pool.domains;
