/**
 * The scheduler's threads, what runs a job on one, and the run state. It imports {@code queue} and
 * below.
 */
package duppy.api.internal.runner;
