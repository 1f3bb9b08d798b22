/**
 * Gates: their lines, tickets and counts. Any thread enters and leaves; a worker lets in the next
 * when it has a place, and the event thread watches for what no one announces. It imports {@code
 * computation} and below.
 */
package duppy.api.internal.gate;
