/**
 * The scheduler's threads and what they do: dispatching, running jobs, sleeping, starting and
 * stopping. Any thread enters through {@code Admission}, {@code Dispatcher} and {@code Lifecycle}.
 * It imports {@code queue}, {@code poll} and below.
 */
package duppy.api.internal.runtime;
