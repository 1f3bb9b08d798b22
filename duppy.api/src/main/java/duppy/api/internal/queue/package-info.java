/**
 * Ready jobs in their order, and how long they wait. It does not know whether there is room for
 * one. It imports {@code band} and below.
 */
package duppy.api.internal.queue;
