/** A pool that runs one body at a time, for code that is not safe in parallel. */
package duppy.pool.threads;
