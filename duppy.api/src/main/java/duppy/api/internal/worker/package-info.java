/**
 * Workers and the threads that carry them: dispatching, sleeping, and handing a worker on. Any
 * thread enters through {@code Dispatcher}. It imports {@code admission} and below.
 */
package duppy.api.internal.worker;
