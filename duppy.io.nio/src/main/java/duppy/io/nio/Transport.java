package duppy.io.nio;

import duppy.api.Event;
import java.io.Closeable;
import java.io.IOException;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.Optional;

/**
 * The bytes under a {@link Connection}: a socket, TLS, or anything of your own given to {@link
 * Io#connection}. No method parks or blocks. One that cannot go on says so, and the connection
 * waits for {@link #readable} or {@link #writable} and tries again.
 *
 * <p>One thread at a time reads, and one at a time writes, but the two may overlap. Any thread may
 * close, any number of times. After a close, both events occur, also for those who already wait,
 * and reads and writes throw.
 */
public interface Transport extends Closeable {
  /**
   * Reads what has arrived.
   *
   * @param target has room for one byte at least; its position moves
   * @return how many bytes were read: 0 if none has arrived, -1 at the end of the stream
   * @throws IOException if the transport has failed or is closed
   */
  int read(ByteBuffer target) throws IOException;

  /**
   * Takes as many bytes as there is room for.
   *
   * @param source has one byte at least; its position moves, and it is not kept
   * @return how many bytes were taken: 0 if there is no room
   * @throws IOException if the transport has failed or is closed
   */
  int write(ByteBuffer source) throws IOException;

  /**
   * Takes bytes from several buffers, in order. By default it writes from the first alone.
   *
   * @param sources their positions move, and they are not kept
   * @param offset the index of the first buffer, which has one byte at least
   * @param length how many buffers to take from
   * @return how many bytes were taken: 0 if there is no room
   * @throws IOException if the transport has failed or is closed
   */
  default long write(ByteBuffer[] sources, int offset, int length) throws IOException {
    return write(sources[offset]);
  }

  /**
   * Passes on bytes that were taken but are still held, as TLS holds half a record. By default
   * there are none.
   *
   * @return whether nothing is held any more; if not, it is called again after {@link #writable}
   * @throws IOException if the transport has failed or is closed
   */
  default boolean flush() throws IOException {
    return true;
  }

  /**
   * Says when to read again. It is called anew for each wait, after a read has returned 0.
   *
   * @return an event that occurs once a read may give more, at once if that is so already
   */
  Event readable();

  /**
   * Says when to write or flush again. It is called anew for each wait.
   *
   * @return an event that occurs once there may be room, at once if that is so already
   */
  Event writable();

  /**
   * Ends the outgoing stream, after what is held. {@link #flush} is called next.
   *
   * @throws IOException if the transport has failed or is closed
   */
  void shutdownOutput() throws IOException;

  /**
   * Gives a connection its addresses and options. By default there is no socket.
   *
   * @return the socket underneath, if any
   */
  default Optional<SocketChannel> socket() {
    return Optional.empty();
  }

  /**
   * The clients under a {@link Listener}: anything of your own given to {@link Io#listener}. Any
   * thread may call any method, and none parks or blocks.
   */
  interface Source extends Closeable {
    /**
     * Takes the client that has waited longest.
     *
     * @return its transport, or nothing if none is waiting
     * @throws IOException a {@link java.nio.channels.ClosedChannelException} after a close; after
     *     any other, the listener tries again
     */
    Optional<Transport> accept() throws IOException;

    /**
     * Says when to accept again. It is called anew for each wait.
     *
     * @return an event that occurs once a client may be waiting or this is closed, at once if that
     *     is so already
     */
    Event acceptable();

    /**
     * Gives a listener its address.
     *
     * @return where this listens
     */
    SocketAddress address();
  }
}
