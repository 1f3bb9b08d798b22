/** The start, the event thread, the drain and the stop. It imports {@code worker} and below. */
package duppy.api.internal.lifecycle;
