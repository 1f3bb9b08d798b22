/**
 * Ready jobs, the blocking budget, and how long jobs wait. Any thread adds; workers and auxiliary
 * threads take. It does not know who runs a job. It imports {@code timer} and below.
 */
package duppy.api.internal.queue;
