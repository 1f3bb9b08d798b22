/**
 * Jobs that run to their end without parking. Any thread adds and cancels; workers and auxiliary
 * threads run them. It imports {@code wait} and below.
 */
package duppy.api.internal.task;
