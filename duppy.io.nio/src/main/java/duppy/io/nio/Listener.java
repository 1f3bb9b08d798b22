package duppy.io.nio;

import duppy.io.nio.internal.scheduling.Scheduling;
import duppy.io.nio.internal.socket.Acceptor;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.SocketTimeoutException;
import java.nio.channels.ClosedChannelException;
import java.time.Duration;

/**
 * A TCP or Unix socket that takes connections. Several computations may accept at once, and any
 * thread may close it.
 *
 * <p>When the system cannot accept, as when descriptors run out, the listener tries again after 10
 * ms and then ever more slowly, down to once a second. The scheduler's {@code onError} hears of it
 * once in ten seconds at most. A client whose socket cannot be set up is dropped alone.
 */
public final class Listener implements Closeable {
  private final Scheduling<?> scheduling;
  private final Transport.Source source;
  private final SocketAddress address;
  private final Acceptor acceptor;

  Listener(Scheduling<?> scheduling, Transport.Source source) {
    this.scheduling = scheduling;
    this.source = source;
    this.address = source.address();
    this.acceptor = new Acceptor(scheduling, source);
  }

  /**
   * Parks until a client connects.
   *
   * @return the connection, which the caller must close
   * @throws IOException a {@link ClosedChannelException}, once the listener is closed
   */
  public Connection accept() throws IOException {
    return Connection.opened(scheduling, acceptor.accept(null));
  }

  /**
   * Parks until a client connects, for {@code timeout} at most.
   *
   * @param timeout how long to wait
   * @return the connection, which the caller must close
   * @throws SocketTimeoutException if none came
   * @throws IOException a {@link ClosedChannelException}, once the listener is closed
   */
  public Connection accept(Duration timeout) throws IOException {
    return Connection.opened(scheduling, acceptor.accept(scheduling.after(timeout)));
  }

  /**
   * Returns where it listens.
   *
   * @return the address, with the port that the system chose if 0 was asked for
   */
  public SocketAddress address() {
    return address;
  }

  /**
   * Returns the TCP port on which it listens.
   *
   * @return the port
   * @throws IllegalStateException if this is a Unix socket
   */
  public int port() {
    if (address instanceof InetSocketAddress inet) {
      return inet.getPort();
    }
    throw new IllegalStateException("The Unix socket " + address + " has no port. Use address().");
  }

  /**
   * Stops listening, wakes those who wait in {@code accept}, and frees the port or deletes the file
   * that {@link Io#listen(SocketAddress)} made. If another file has taken that path, it stays.
   * Accepted connections stay open.
   *
   * @throws IOException if the socket fails to close or its file cannot be deleted
   */
  @Override
  public void close() throws IOException {
    try {
      source.close();
    } finally {
      acceptor.endPauses();
    }
  }
}
