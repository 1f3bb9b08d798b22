package duppy.io.nio;

import duppy.api.Event;
import duppy.io.nio.internal.scheduling.Scheduling;
import duppy.io.nio.internal.scheduling.YieldBudget;
import duppy.io.nio.internal.socket.SocketErrors;
import java.io.Closeable;
import java.io.IOException;
import java.net.SocketAddress;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Sends and receives datagrams. Several callers may do so at once, and any thread may close it.
 *
 * <p>A datagram that is longer than the room in the buffer loses its end, as UDP has it. A buffer
 * of 65,535 bytes holds any.
 */
public final class UdpSocket implements Closeable {
  private final Scheduling<?> scheduling;
  private final DatagramChannel channel;
  private final SocketAddress address;
  private final Event readable;
  private final YieldBudget budget;

  UdpSocket(Scheduling<?> scheduling, DatagramChannel channel) throws IOException {
    this.scheduling = scheduling;
    this.channel = channel;
    this.address = channel.getLocalAddress();
    this.readable = Event.read(channel);
    this.budget = new YieldBudget(scheduling);
    channel.configureBlocking(false);
  }

  /**
   * Parks until a datagram comes.
   *
   * @param target where to put it; its position moves
   * @return who sent it
   * @throws IOException if the socket has failed or is closed
   */
  public SocketAddress receive(ByteBuffer target) throws IOException {
    return receiveBy(target, null);
  }

  /**
   * Parks until a datagram comes, for {@code timeout} at most.
   *
   * @param target where to put it; its position moves
   * @param timeout how long to wait
   * @return who sent it
   * @throws SocketTimeoutException if none came
   * @throws IOException if the socket has failed or is closed
   */
  public SocketAddress receive(ByteBuffer target, Duration timeout) throws IOException {
    return receiveBy(target, scheduling.after(timeout));
  }

  private SocketAddress receiveBy(ByteBuffer target, @Nullable Duration deadline)
      throws IOException {
    budget.beforeOperation();
    do {
      SocketAddress sender = receiveNow(target);
      if (sender != null) {
        return sender;
      }
    } while (budget.awaitUnlessPast(deadline, readable));
    throw new SocketTimeoutException("No datagram came to " + address + " in time.");
  }

  /**
   * Takes a datagram if one is there. It never parks, so a plain task may call it.
   *
   * @param target where to put it; its position moves
   * @return who sent it, or nothing if there was none
   * @throws IOException if the socket has failed or is closed
   */
  public Optional<SocketAddress> tryReceive(ByteBuffer target) throws IOException {
    return Optional.ofNullable(receiveNow(target));
  }

  private @Nullable SocketAddress receiveNow(ByteBuffer target) throws IOException {
    try {
      return channel.receive(target);
    } catch (IOException failure) {
      SocketAddress peer = channel.socket().getRemoteSocketAddress();
      String from = peer == null ? "" : " from " + peer;
      throw SocketErrors.named("Cannot receive on " + address + from, failure);
    }
  }

  /**
   * Parks until the system has room for a datagram, and sends it.
   *
   * @param datagram its remaining bytes are sent, and its position moves
   * @param recipient a resolved address
   * @throws IOException if the datagram is too large, or the socket has failed or is closed
   */
  public void send(ByteBuffer datagram, SocketAddress recipient) throws IOException {
    budget.beforeOperation();
    while (!trySend(datagram, recipient)) {
      budget.await(Event.write(channel));
    }
  }

  /**
   * Sends a datagram if the system has room for it. It never parks, so a plain task may call it.
   *
   * @param datagram its remaining bytes are sent, and its position moves
   * @param recipient a resolved address
   * @return whether it was sent; always true for an empty one, of which the JDK cannot tell
   * @throws IOException if the datagram is too large, or the socket has failed or is closed
   */
  public boolean trySend(ByteBuffer datagram, SocketAddress recipient) throws IOException {
    Io.requireResolved(recipient);
    try {
      channel.send(datagram, recipient);
    } catch (IOException failure) {
      throw SocketErrors.named("Cannot send to " + recipient, failure);
    }
    return !datagram.hasRemaining();
  }

  /**
   * Returns where it receives.
   *
   * @return the address, with the port that the system chose if 0 was asked for
   */
  public SocketAddress address() {
    return address;
  }

  /**
   * Closes the socket, wakes those who wait on it, and frees its port.
   *
   * @throws IOException if the socket fails to close
   */
  @Override
  public void close() throws IOException {
    scheduling.scheduler().closeChannel(channel);
  }
}
