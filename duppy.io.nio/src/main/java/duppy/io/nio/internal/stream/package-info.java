/**
 * A connection's buffering, parking and timeouts. One reader and one writer may run at once, and
 * any thread may change a timeout. Of the internal packages it imports {@code marker}, {@code
 * scheduling} and {@code socket}.
 */
package duppy.io.nio.internal.stream;
