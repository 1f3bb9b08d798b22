/**
 * The scheduler, and the priorities, tasks, events and computations that it works with. Begin at
 * {@link duppy.api.Scheduler}.
 */
package duppy.api;
