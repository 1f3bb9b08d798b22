/**
 * Permits, mutexes, channels, scopes and serial executors. Any thread uses them; the event thread
 * looks for cycles. It imports {@code computation} and below.
 */
package duppy.api.internal.sync;
