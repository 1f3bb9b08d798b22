/**
 * The builder, and the wiring of the other packages into a {@code Scheduler}. Any thread calls
 * that. It may import all of them, and none imports it.
 */
package duppy.api.internal.engine;
