package duppy.io.nio;

import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.io.nio.internal.poll.OpenPollers;
import duppy.io.nio.internal.scheduling.Scheduling;
import duppy.io.nio.internal.socket.Closing;
import duppy.io.nio.internal.socket.Connector;
import duppy.io.nio.internal.socket.ListeningSocket;
import duppy.io.nio.internal.socket.SocketErrors;
import duppy.io.nio.internal.socket.SocketFile;
import duppy.io.nio.internal.socket.SocketTransport;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.SocketTimeoutException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.net.UnknownHostException;
import java.nio.channels.DatagramChannel;
import java.nio.channels.NetworkChannel;
import java.nio.channels.SelectableChannel;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.channels.UnsupportedAddressTypeException;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Opens sockets for the computations of one scheduler. It holds nothing that needs closing, and any
 * thread may use it. Only {@code connect} parks.
 *
 * {@snippet :
 * Listener listener = Io.of(scheduler).listen(new InetSocketAddress("localhost", 7000));
 * scheduler.launch(Priority.immediate(), () -> {
 *   try (listener; Connection client = listener.accept()) {
 *     client.write("Hello, " + client.readLine(100) + "\n");
 *   }
 * });
 * }
 */
public final class Io {
  /** The system lowers this to its own limit, {@code net.core.somaxconn} on Linux. */
  private static final int BACKLOG = 65_535;

  private final Scheduling<?> scheduling;

  private Io(Scheduling<?> scheduling) {
    this.scheduling = scheduling;
  }

  /**
   * Returns sockets whose quick work is {@code immediate()} and whose slow work is {@code
   * threaded(32)}.
   *
   * @param scheduler whose computations will use them
   * @return the sockets' factory
   */
  public static Io of(Scheduler<Priority> scheduler) {
    return of(scheduler, Priority.immediate(), Priority.threaded(32));
  }

  /**
   * Returns sockets for any priority type. Reads and writes keep their caller's priority; these two
   * are for the work that has no caller, or must leave the worker.
   *
   * @param <P> the application's priority type
   * @param scheduler whose computations will use them
   * @param quick for emptying outboxes, which never blocks; best Immediate
   * @param slow for TLS handshakes and the start of name look-ups, which take its class and their
   *     caller's rank; best Threaded
   * @return the sockets' factory
   */
  public static <P> Io of(Scheduler<P> scheduler, P quick, P slow) {
    return new Io(new Scheduling<>(scheduler, quick, slow));
  }

  /**
   * Listens on a TCP or Unix address, with the longest queue that the system allows.
   *
   * <p>On Linux, the file of a Unix socket whose process has died is replaced. The file of a live
   * socket, and anything that is not a socket, is left alone.
   *
   * @param address a resolved {@link InetSocketAddress}, whose port may be 0 for any free one, or a
   *     {@link UnixDomainSocketAddress}
   * @return the listener, which the caller must close
   * @throws BindException if the address is in use or not allowed
   * @throws IOException if the socket cannot be opened
   */
  public Listener listen(SocketAddress address) throws IOException {
    requireResolved(address);
    try {
      return bindListener(address);
    } catch (IOException failure) {
      throw SocketErrors.named("Cannot listen on " + address, failure);
    } catch (UnsupportedAddressTypeException failure) {
      throw SocketErrors.named("Cannot listen on " + address, failure);
    }
  }

  private Listener bindListener(SocketAddress address) throws IOException {
    ServerSocketChannel channel =
        address instanceof UnixDomainSocketAddress
            ? ServerSocketChannel.open(StandardProtocolFamily.UNIX)
            : ServerSocketChannel.open();
    try {
      return address instanceof UnixDomainSocketAddress unix
          ? adopt(channel, SocketFile.bind(channel, unix, BACKLOG))
          : adopt(channel.bind(address, BACKLOG), null);
    } catch (IOException | RuntimeException | Error failure) {
      Closing.after(failure, channel);
      throw failure;
    }
  }

  /**
   * Takes over a listening channel, such as one with options that had to be set before binding.
   *
   * @param channel bound; it is made non-blocking
   * @return the listener, whose close closes the channel
   * @throws IOException if the channel is closed
   */
  public Listener listen(ServerSocketChannel channel) throws IOException {
    return adopt(requireBound(channel), null);
  }

  private Listener adopt(ServerSocketChannel channel, @Nullable SocketFile file)
      throws IOException {
    return listener(new ListeningSocket(scheduling.scheduler(), channel, file));
  }

  /**
   * Makes a listener over any source of clients.
   *
   * @param source used by nobody else from now on
   * @return the listener, whose close closes the source
   */
  public Listener listener(Transport.Source source) {
    return new Listener(scheduling, source);
  }

  /**
   * Looks a name up off the worker, at the caller's rank, and parks until one of its addresses
   * answers. The next address is tried as soon as one fails, or beside it after 250 ms (RFC 8305).
   * A short timeout shortens that delay, so that every address is tried.
   *
   * <p>A look-up waits for a blocking slot, except inside {@code blocking}, and then runs on a
   * daemon thread of its own. Callers of one name share it. An address in figures needs none.
   *
   * @param host a name, or an IPv4 or IPv6 address
   * @param port the TCP port
   * @param timeout for all of it
   * @return the connection, which the caller must close
   * @throws UnknownHostException if the name has no address
   * @throws SocketTimeoutException if the time ran out
   * @throws IOException if no address could be reached
   */
  public Connection connect(String host, int port, Duration timeout) throws IOException {
    if (host.isBlank()) {
      throw new UnknownHostException("The host name is empty.");
    }
    return connect(addressOf(host.strip(), port), timeout);
  }

  /** An address in figures needs no look-up, and so no slot. */
  private static InetSocketAddress addressOf(String host, int port) {
    try {
      return new InetSocketAddress(InetAddress.ofLiteral(host), port);
    } catch (IllegalArgumentException isName) {
      return InetSocketAddress.createUnresolved(host, port);
    }
  }

  /**
   * Parks until a TCP or Unix address answers. If the listener's queue is full, it waits for room;
   * for a Unix socket only on Linux, since other systems report that as they do a dead socket.
   *
   * @param address where to connect; an unresolved one is looked up as a name is
   * @param timeout for all of it
   * @return the connection, which the caller must close
   * @throws SocketTimeoutException if the time ran out
   * @throws IOException if it could not be reached
   */
  public Connection connect(SocketAddress address, Duration timeout) throws IOException {
    return Connection.opened(
        scheduling,
        Connector.connect(scheduling, Objects.requireNonNull(address, "address"), timeout));
  }

  /**
   * Makes a connection over any transport.
   *
   * @param transport used by nobody else from now on
   * @return the connection, whose close closes the transport
   */
  public Connection connection(Transport transport) {
    return Connection.over(scheduling, Objects.requireNonNull(transport, "transport"));
  }

  /**
   * Takes over a connected channel, to give to {@link #connection} or to wrap in a transport of
   * your own.
   *
   * @param channel connected; it is made non-blocking, with {@code TCP_NODELAY}
   * @return the transport, whose close closes the channel
   * @throws IOException if the channel is closed
   */
  public Transport transport(SocketChannel channel) throws IOException {
    if (channel.isOpen() && !channel.isConnected()) {
      throw new IllegalArgumentException("The channel is not connected. Connect it first.");
    }
    return SocketTransport.adopt(scheduling.scheduler(), channel);
  }

  /**
   * Opens a UDP socket.
   *
   * @param address a resolved address to receive on, whose port may be 0 for any free one
   * @return the socket, which the caller must close
   * @throws BindException if the address is in use or not allowed
   * @throws IOException if the socket cannot be opened
   */
  public UdpSocket udp(SocketAddress address) throws IOException {
    requireResolved(address);
    try {
      return bindUdp(address);
    } catch (IOException failure) {
      throw SocketErrors.named("Cannot listen on " + address, failure);
    } catch (UnsupportedAddressTypeException failure) {
      throw SocketErrors.named("Cannot listen on " + address, failure);
    }
  }

  private UdpSocket bindUdp(SocketAddress address) throws IOException {
    DatagramChannel channel = DatagramChannel.open();
    try {
      return udp(channel.bind(address));
    } catch (IOException | RuntimeException | Error failure) {
      Closing.after(failure, channel);
      throw failure;
    }
  }

  /**
   * Takes over a UDP channel, such as one that has joined a multicast group.
   *
   * @param channel bound; it is made non-blocking
   * @return the socket, whose close closes the channel
   * @throws IOException if the channel is closed
   */
  public UdpSocket udp(DatagramChannel channel) throws IOException {
    return new UdpSocket(scheduling, requireBound(channel));
  }

  /**
   * Takes a channel out of every scheduler's selectors, so that it can be put in blocking mode. A
   * channel stays registered after a wait for it, which makes the next wait cheap. It may be waited
   * for again later. Any thread may call this, and it never parks.
   *
   * @param channel one that nobody waits for; a wait that has begun ends as if it were ready
   */
  public static void deregister(SelectableChannel channel) {
    OpenPollers.deregister(Objects.requireNonNull(channel, "channel"));
  }

  static SocketAddress requireResolved(SocketAddress address) throws UnknownHostException {
    if (Objects.requireNonNull(address, "address") instanceof InetSocketAddress inet
        && inet.isUnresolved()) {
      throw new UnknownHostException("No address is known for " + inet.getHostString() + ".");
    }
    return address;
  }

  private static <C extends NetworkChannel> C requireBound(C channel) throws IOException {
    if (channel.getLocalAddress() == null) {
      throw new IllegalArgumentException("The channel is not bound. Bind it first.");
    }
    return channel;
  }
}
