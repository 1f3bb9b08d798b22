package duppy.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import duppy.api.Event;
import duppy.api.Scheduler;
import duppy.io.nio.Transport;
import duppy.testkit.internal.transport.Pipe;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.Objects;

/**
 * One end of a connection in memory, which cuts, delays and fails on request. Give one end to
 * {@code Io.connection}, and play the other side through its {@link #peer}.
 *
 * <p>Each setting applies to what this end writes from then on. Any thread may call any method, and
 * none parks or blocks. It works on a real scheduler as well as on a {@link VirtualScheduler}.
 */
public final class MemoryTransport implements Transport {
  private static final int RECEIVE_BUFFER_BYTES = 8192;

  private final Pipe incoming;
  private final Pipe outgoing;
  private final MemoryTransport peer;

  private MemoryTransport(Pipe incoming, Pipe outgoing) {
    this.incoming = incoming;
    this.outgoing = outgoing;
    peer = new MemoryTransport(this);
  }

  private MemoryTransport(MemoryTransport peer) {
    this.incoming = peer.outgoing;
    this.outgoing = peer.incoming;
    this.peer = peer;
  }

  /**
   * {@return one end of a new connection}
   *
   * @param <P> the application's priority type
   * @param scheduler whose clock the delays use
   * @param priority of the short tasks that deliver delayed bytes
   */
  public static <P> MemoryTransport open(Scheduler<P> scheduler, P priority) {
    Objects.requireNonNull(scheduler, "scheduler");
    Objects.requireNonNull(priority, "priority");
    Pipe pipe =
        new Pipe(scheduler::now, (delay, task) -> scheduler.schedule(priority, delay, task));
    return new MemoryTransport(pipe, pipe.opposite());
  }

  /** {@return the other end} */
  public MemoryTransport peer() {
    return peer;
  }

  /**
   * Cuts the stream into pieces. One read returns one piece at most, and each write ends a piece.
   *
   * @param sizes the most bytes in each of the next pieces; the last size repeats
   * @return this end
   * @throws IllegalArgumentException if there is no size, or one is not positive
   */
  public MemoryTransport cut(int... sizes) {
    if (sizes.length == 0 || Arrays.stream(sizes).anyMatch(size -> size < 1)) {
      throw new IllegalArgumentException(
          "Give one or more sizes of 1 byte or more, not " + Arrays.toString(sizes) + ".");
    }
    outgoing.cut(sizes.clone());
    return this;
  }

  /**
   * Delays each piece, counting from its write or from the arrival of the piece before, whichever
   * is later. The default is no delay.
   *
   * @param perPiece from zero to 100 years
   * @return this end
   * @throws IllegalArgumentException if it is outside that range
   */
  public MemoryTransport delay(Duration perPiece) {
    if (perPiece.isNegative() || perPiece.toDays() > 36_525) {
      throw new IllegalArgumentException("A delay is zero to 100 years, not " + perPiece + ".");
    }
    outgoing.delay(perPiece);
    return this;
  }

  /**
   * Limits the bytes that are written and not yet read. The default is 64 KiB.
   *
   * @param bytes the limit; with 0 no write makes progress
   * @return this end
   * @throws IllegalArgumentException if it is negative
   */
  public MemoryTransport capacity(int bytes) {
    outgoing.capacity((int) notNegative(bytes));
    return this;
  }

  /**
   * Breaks the connection once this end has written some more bytes. From then on writes throw at
   * both ends, and so do reads, after the bytes that were under way.
   *
   * @param bytes how many more; 0 breaks it now
   * @param failure what is thrown
   * @return this end
   * @throws IllegalArgumentException if {@code bytes} is negative
   */
  public MemoryTransport failAfter(long bytes, IOException failure) {
    outgoing.failAfter(notNegative(bytes), Objects.requireNonNull(failure, "failure"));
    return this;
  }

  /**
   * Writes text whatever the capacity. What comes after a planned failure is lost.
   *
   * @param text sent as UTF-8
   * @throws IOException if the connection had failed or was closed before
   */
  public void send(String text) throws IOException {
    outgoing.writeRegardless(UTF_8.encode(text));
  }

  /**
   * Reads all that has arrived.
   *
   * @return those bytes as UTF-8 text; empty if there are none
   * @throws IOException if this end is closed, or the connection has failed and nothing is left
   */
  public String receive() throws IOException {
    ByteArrayOutputStream all = new ByteArrayOutputStream();
    byte[] chunk = new byte[RECEIVE_BUFFER_BYTES];
    do {
      all.write(chunk, 0, Math.max(0, read(ByteBuffer.wrap(chunk))));
    } while (incoming.hasArrivedBytes());
    return all.toString(UTF_8);
  }

  @Override
  public int read(ByteBuffer target) throws IOException {
    return incoming.read(target);
  }

  @Override
  public int write(ByteBuffer source) throws IOException {
    return outgoing.write(source);
  }

  @Override
  public Event readable() {
    return incoming.readable();
  }

  @Override
  public Event writable() {
    return outgoing.writable();
  }

  @Override
  public void shutdownOutput() throws IOException {
    outgoing.shutdown();
  }

  /** Closes this end. The peer reads what was written and then the end, and its writes throw. */
  @Override
  public void close() {
    incoming.closeReader();
    outgoing.closeWriter();
  }

  private static long notNegative(long bytes) {
    if (bytes < 0) {
      throw new IllegalArgumentException("Give 0 bytes or more, not " + bytes + ".");
    }
    return bytes;
  }
}
