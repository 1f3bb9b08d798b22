/**
 * Snapshots, dumps, the stall watch, JFR and JMX. It only reads, on the event thread or the
 * caller's. It imports {@code task} and below.
 */
package duppy.api.internal.monitor;
