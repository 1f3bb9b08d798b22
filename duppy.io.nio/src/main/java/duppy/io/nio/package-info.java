/**
 * TCP, Unix and UDP sockets and TLS for computations. Start at {@link duppy.io.nio.Io}.
 *
 * <p>A method that <em>parks</em> tries its operation first. If it has to wait, it gives up the
 * worker and comes back at the caller's priority. It needs a computation or a {@code blocking}
 * section, and throws {@link java.lang.IllegalStateException} if it has to wait elsewhere. A cancel
 * or a stop makes it throw {@link duppy.api.Cancelled}. A computation whose socket is always ready
 * still steps aside now and then, so that others run.
 */
package duppy.io.nio;
