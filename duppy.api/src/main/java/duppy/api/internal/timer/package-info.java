/**
 * Pending deadlines. Any thread adds and removes timers; workers and the event thread fire them. It
 * imports {@code support}.
 */
package duppy.api.internal.timer;
