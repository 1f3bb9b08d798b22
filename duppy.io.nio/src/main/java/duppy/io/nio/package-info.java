/**
 * TCP, Unix and UDP sockets and TLS for computations. Start at {@link duppy.io.nio.Io}.
 *
 * <p>A method that <em>parks</em> gives up the worker while it waits, and comes back at the
 * caller's priority. A computation may also do so before a read that would most likely find
 * nothing. A Threaded task blocks, as does a {@code blocking} section. Anywhere else but in a
 * computation or a ranked thread, the method does what it can at once, and throws {@link
 * java.lang.IllegalStateException} if it has to wait. A cancel or a stop makes it throw {@link
 * duppy.api.Cancelled}. A computation whose socket is always ready still steps aside now and then,
 * so that others run.
 */
package duppy.io.nio;
