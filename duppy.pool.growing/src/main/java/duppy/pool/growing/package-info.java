/** A pool that adds workers as they turn out to be needed. */
package duppy.pool.growing;
