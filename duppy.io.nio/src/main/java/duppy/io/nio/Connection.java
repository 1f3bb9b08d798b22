package duppy.io.nio;

import static java.nio.charset.StandardCharsets.UTF_8;

import duppy.io.nio.internal.scheduling.Scheduling;
import duppy.io.nio.internal.socket.Closing;
import duppy.io.nio.internal.stream.ParkingTransport;
import duppy.io.nio.internal.stream.ReadBuffer;
import duppy.io.nio.internal.tls.Handshake;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.SocketOption;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * A stream of bytes in each direction, whose reads and writes park.
 *
 * <p>One computation may read while another writes; two readers, or two writers, must not overlap.
 * Any thread may close it, set its timeouts and ask for its addresses, none of which parks.
 *
 * <p>A stop of the scheduler closes a connection from {@code accept} or {@code connect}, once
 * running jobs and {@code finally} blocks have ended. It spares one that a living outside thread
 * has opened, read or written, and all while a ranked thread lives, unless they are unreachable.
 *
 * <p>A read fails in one of four ways: {@link EOFException} if the stream ends too soon, {@link
 * SocketTimeoutException}, {@link TooLongException}, or another {@link IOException} if the
 * transport has failed or was closed. A read that fails or is cancelled takes nothing: what had
 * arrived stays for the next one, as do the bytes that follow a marker. Results never depend on
 * where packets were cut. A read's length or limit may be from 0 to 1 GiB.
 */
public final class Connection implements Closeable {
  private static final SocketAddress NO_ADDRESS = InetSocketAddress.createUnresolved("none", 0);

  private final ParkingTransport parking;
  private final ReadBuffer readBuffer;
  private volatile @Nullable Outbox outbox;

  private Connection(ParkingTransport parking) {
    this.parking = parking;
    readBuffer = new ReadBuffer(parking);
  }

  /** Makes one that was accepted or connected here, which a stop closes if nobody else can. */
  static Connection opened(Scheduling<?> scheduling, Transport transport) {
    return new Connection(new ParkingTransport(scheduling, transport, true));
  }

  /** Makes one over the application's own transport, which a stop leaves alone. */
  static Connection over(Scheduling<?> scheduling, Transport transport) {
    return new Connection(new ParkingTransport(scheduling, transport, false));
  }

  /**
   * Parks until there are bytes, and reads as many as are there and fit.
   *
   * @param target a heap or direct buffer; its position moves
   * @return how many bytes were read, 0 only if {@code target} is full, or -1 at the end
   * @throws IOException on a timeout or a failure
   */
  public int read(ByteBuffer target) throws IOException {
    return readBuffer.read(target);
  }

  /**
   * Parks until {@code length} bytes have come. Memory is taken only as they arrive.
   *
   * @param length how many to read
   * @return exactly that many bytes
   * @throws IOException on an early end, a timeout or a failure
   */
  public byte[] readBytes(int length) throws IOException {
    return readBuffer.readBytes(length);
  }

  /**
   * Parks until a line has come, ended by LF or CRLF.
   *
   * @param limit the most bytes that the line may have, its ending included
   * @return the line without its ending, decoded as UTF-8 with malformed bytes replaced
   * @throws IOException on an early end, a line that is too long, a timeout or a failure
   */
  public String readLine(int limit) throws IOException {
    return readBuffer.readLine(limit);
  }

  /**
   * Parks until {@code marker} has come, and takes it with all that is before it.
   *
   * @param marker where to stop
   * @param limit the most bytes to take, the marker included
   * @return the bytes before the marker, and the marker too if it is {@link Marker#inclusive}
   * @throws IOException on an early end, no marker within the limit, a timeout or a failure
   */
  public byte[] readUntil(Marker marker, int limit) throws IOException {
    return readBuffer.readUntil(marker.compiled, marker.inclusive, limit);
  }

  /**
   * Parks until the peer has ended its stream.
   *
   * @param limit the most bytes to take
   * @return all that was left
   * @throws IOException on more bytes than the limit, a timeout or a failure
   */
  public byte[] readToEnd(int limit) throws IOException {
    return readBuffer.readToEnd(limit);
  }

  /**
   * Parks until there is a byte or the peer has ended its stream, and takes nothing.
   *
   * @return whether the stream has ended with no byte left to read
   * @throws IOException on a timeout or a failure
   */
  public boolean atEnd() throws IOException {
    return readBuffer.atEnd();
  }

  /**
   * Tells the reader what it can take without waiting, even after a failure or a close.
   *
   * @return how many bytes have been received and not yet read
   */
  public int buffered() {
    return readBuffer.size();
  }

  /**
   * Parks until the transport has taken every remaining byte of {@code sources}, in order.
   *
   * @param sources heap or direct buffers, each given once; their positions show what went out
   * @throws SocketTimeoutException on a timeout; its {@code bytesTransferred} is what went out
   * @throws IOException on a failure
   * @throws IllegalStateException if the connection has an outbox
   */
  public void write(ByteBuffer... sources) throws IOException {
    requireNoOutbox();
    parking.write(sources);
  }

  /**
   * Parks until {@code bytes} are written, as {@link #write(ByteBuffer...)} does.
   *
   * @param bytes what to write
   * @throws IOException on a timeout or a failure
   */
  public void write(byte[] bytes) throws IOException {
    write(ByteBuffer.wrap(bytes));
  }

  /**
   * Parks until {@code text} is written as UTF-8, as {@link #write(ByteBuffer...)} does.
   *
   * @param text what to write; no line ending is added
   * @throws IOException on a timeout or a failure
   */
  public void write(String text) throws IOException {
    write(text.getBytes(UTF_8));
  }

  /**
   * Ends the outgoing stream and leaves the incoming one open. It may park on TLS, where reading on
   * needs version 1.3.
   *
   * @throws IOException on a timeout or a failure
   * @throws IllegalStateException if the connection has an outbox
   */
  public void shutdownOutput() throws IOException {
    requireNoOutbox();
    parking.transport().shutdownOutput();
    write();
  }

  /**
   * Hands all further writing to an outbox, which never parks. Reading goes on as before. The
   * writer calls this, once.
   *
   * @param capacity how many bytes may wait for a slow peer before it is dropped; 1 or more
   * @return the outbox
   * @throws IllegalStateException if the connection has one already
   */
  public Outbox outbox(int capacity) {
    requireNoOutbox();
    Outbox created = new Outbox(parking, capacity);
    outbox = created;
    return created;
  }

  private void requireNoOutbox() {
    if (outbox != null) {
      throw new IllegalStateException("This connection has an outbox. Write through that.");
    }
  }

  /**
   * Parks for a TLS handshake, after which all reads and writes are encrypted. Nobody else may read
   * or write meanwhile. Bytes that were received but not read count as the start of the handshake,
   * so plain text cannot slip into the session. If it fails, the connection is closed.
   *
   * <p>The engine is called off the worker, at the caller's rank, so its key manager and trust
   * manager may block. Inside {@code blocking} it is called in place. On the {@code threads} pool
   * it occupies one worker, and the others go on. No slot is held while the peer is awaited.
   *
   * <p>A TLS 1.3 client is done before the server has judged its certificate. So this returns even
   * if the server goes on to refuse it, and the first read throws the {@link SSLException}. A write
   * throws it once the server's close has arrived.
   *
   * @param engine a new one, from {@link Tls}; it has the session afterwards
   * @param timeout for the whole handshake, in place of the connection's own timeouts
   * @throws SSLException if this side refuses the peer, or is refused during the handshake
   * @throws IOException on a timeout or a failure
   * @throws IllegalStateException if the connection has an outbox
   */
  public void startTls(SSLEngine engine, Duration timeout) throws IOException {
    requireNoOutbox();
    try {
      Handshake.run(parking, engine, readBuffer.drain(), timeout);
    } catch (IOException | RuntimeException | Error failure) {
      Closing.after(failure, this);
      throw failure;
    }
  }

  /**
   * Limits each wait for the peer to send a byte or to make room for one. At first there is no
   * limit. A peer that trickles bytes is never idle: bound that with {@link #setDeadline}.
   *
   * <p>A new value also applies to a wait that has begun. It counts from now, though a shorter one
   * never makes that wait longer.
   *
   * @param timeout positive
   */
  public void setIdleTimeout(Duration timeout) {
    if (!timeout.isPositive()) {
      throw new IllegalArgumentException(
          "An idle timeout must be positive, not " + timeout + ". For none, use clearIdleTimeout.");
    }
    parking.timeouts().setIdle(timeout);
  }

  /** Removes the idle timeout, also from a wait that has begun. */
  public void clearIdleTimeout() {
    parking.timeouts().setIdle(null);
  }

  /**
   * Sets one moment by which all reads and writes must be done, also those that are parked now.
   * After it they time out however fast the peer is, though {@link #buffered} bytes can still be
   * read. It replaces any earlier one.
   *
   * @param fromNow how far off that moment is
   */
  public void setDeadline(Duration fromNow) {
    parking.timeouts().setDeadline(Objects.requireNonNull(fromNow, "fromNow"));
  }

  /** Removes the deadline, also from a read or write that is parked. */
  public void clearDeadline() {
    parking.timeouts().setDeadline(null);
  }

  /**
   * Returns a view for parsers that read a stream. Its reads park, and mix freely with the
   * connection's own. Closing it closes the connection.
   *
   * @return the view
   */
  public InputStream inputStream() {
    return new Streams.Input(this, readBuffer);
  }

  /**
   * Returns a view for code that writes a stream. Each write parks until it has gone out, so wrap
   * it in a buffer for many small ones. Closing it closes the connection.
   *
   * @return the view
   */
  public OutputStream outputStream() {
    return new Streams.Output(this);
  }

  /**
   * Returns the peer's address.
   *
   * @return the address, or the unresolved {@code none:0} if the transport has no socket
   * @throws IOException if the socket is closed
   */
  public SocketAddress remoteAddress() throws IOException {
    Optional<SocketChannel> socket = parking.transport().socket();
    return socket.isPresent() ? socket.get().getRemoteAddress() : NO_ADDRESS;
  }

  /**
   * Returns this end's address.
   *
   * @return the address, or the unresolved {@code none:0} if the transport has no socket
   * @throws IOException if the socket is closed
   */
  public SocketAddress localAddress() throws IOException {
    Optional<SocketChannel> socket = parking.transport().socket();
    return socket.isPresent() ? socket.get().getLocalAddress() : NO_ADDRESS;
  }

  /**
   * Sets an option of the socket, if the transport has one. {@code TCP_NODELAY} is on at first.
   *
   * @param <T> the type of the option's value
   * @param option one of {@link java.net.StandardSocketOptions}, say
   * @param value its new value
   * @throws IOException if the socket is closed
   */
  public <T> void setOption(SocketOption<T> option, T value) throws IOException {
    Optional<SocketChannel> socket = parking.transport().socket();
    if (socket.isPresent()) {
      socket.get().setOption(option, value);
    }
  }

  /**
   * Closes the transport and discards what waits in the outbox. A parked read or write wakes and
   * throws. Later calls do nothing. Input that has arrived is discarded, up to 256 KiB. TCP answers
   * any more with a reset, and the peer may then miss the last bytes: if it may still be sending,
   * first call {@link #shutdownOutput} and read to the end.
   *
   * @throws IOException if the transport fails to close
   */
  @Override
  public void close() throws IOException {
    Outbox current = outbox;
    if (current != null) {
      current.abandon();
    }
    parking.close();
  }
}
