/**
 * Ordinary virtual threads that the scheduler runs by priority. Any thread wakes one, pinned or
 * not; workers and auxiliary threads mount it. It imports {@code computation} and below.
 */
package duppy.api.internal.ranked;
