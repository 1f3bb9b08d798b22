package duppy.io.nio.internal.tls;

import duppy.api.Event;
import duppy.io.nio.Transport;
import duppy.io.nio.internal.socket.UnreadInput;
import java.io.IOException;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.Optional;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLEngineResult.HandshakeStatus;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;

/**
 * TLS over another transport. A read may return 0 while it holds whole records, and {@link
 * #readable} then occurs at once, so nobody waits on a selector for bytes that are already here.
 */
public final class TlsTransport implements Transport {
  /** What a handshake needs before it can go on. */
  public enum Need {
    NOTHING,
    BYTES,
    ROOM
  }

  /**
   * Bounds the reads and the records of one call. A peer can send records that hold no data for
   * ever, and a key update or a ticket costs far more than its bytes suggest.
   */
  private static final int MAX_ROUNDS = 8;

  private static final Event AT_ONCE = Event.delay(Duration.ZERO);

  private final SSLEngine engine;
  private final Transport underlying;
  private final TlsSender sender;
  private volatile boolean established;
  private volatile boolean closed;

  /** The reader holds this, and so does a writer that looks for the peer's reason to close. */
  private final Object readLock = new Object();

  // The handshake has these to itself, and then readLock guards them. Each buffer's remaining bytes
  // are the unread ones.
  private ByteBuffer encrypted;
  private ByteBuffer decrypted = ByteBuffer.allocate(0);
  private boolean needsInput;
  private boolean ended;
  private boolean begun;

  /** A TLS 1.3 client ends its handshake before the server has judged its certificate. */
  private boolean mayBeRefused;

  private volatile @Nullable SSLException failure;

  /** {@code alreadyRead} are bytes that were taken from {@code underlying} before TLS began. */
  public TlsTransport(SSLEngine engine, Transport underlying, byte[] alreadyRead) {
    this.engine = engine;
    this.underlying = underlying;
    this.sender = new TlsSender(engine, underlying);
    this.encrypted = ByteBuffer.wrap(alreadyRead);
    this.needsInput = alreadyRead.length == 0;
  }

  /** Takes the handshake as far as it goes without waiting for the peer. It may block. */
  public Need handshake() throws IOException {
    try {
      if (!begun) {
        begun = true;
        engine.beginHandshake();
      }
      for (int reads = 0; ; ) {
        sender.queueControlRecords();
        if (!sender.flush()) {
          return Need.ROOM;
        }
        HandshakeStatus status = engine.getHandshakeStatus();
        if (status == HandshakeStatus.NEED_TASK) {
          runTasks();
        } else if (ended || engine.isOutboundDone()) {
          throw new SSLHandshakeException("The peer gave up the TLS handshake.");
        } else if (status == HandshakeStatus.NOT_HANDSHAKING) {
          mayBeRefused =
              engine.getUseClientMode() && engine.getSession().getProtocol().equals("TLSv1.3");
          established = true;
          return Need.NOTHING;
        } else if (!needsInput) {
          decrypt();
        } else if (reads++ == MAX_ROUNDS || !receive()) {
          return Need.BYTES;
        }
      }
    } catch (SSLException refused) {
      throw fail(refused);
    }
  }

  private void runTasks() {
    for (Runnable task; (task = engine.getDelegatedTask()) != null; ) {
      task.run();
    }
  }

  @Override
  public int read(ByteBuffer target) throws IOException {
    requireOpen();
    synchronized (readLock) {
      if (!decryptData()) {
        return ended ? -1 : 0;
      }
      int count = Math.min(target.remaining(), decrypted.remaining());
      target.put(decrypted.array(), decrypted.position(), count);
      decrypted.position(decrypted.position() + count);
      return count;
    }
  }

  /** Returns whether there is data to read. */
  private boolean decryptData() throws IOException {
    for (int reads = 0, records = 0; !decrypted.hasRemaining(); ) {
      // A failed engine reports a close, which would pass for a clean end.
      requireNoFailure();
      try {
        if (ended || records == MAX_ROUNDS) {
          return false;
        } else if (!needsInput) {
          answer(decrypt());
          records += needsInput ? 0 : 1;
          mayBeRefused &= needsInput;
        } else if (reads++ == MAX_ROUNDS || !receive()) {
          return false;
        }
      } catch (SSLException broken) {
        throw fail(broken);
      }
    }
    return true;
  }

  private void requireNoFailure() throws SSLException {
    SSLException earlier = failure;
    if (earlier != null) {
      throw new SSLException(earlier.getMessage(), earlier);
    }
  }

  private boolean receive() throws IOException {
    int packetSize = engine.getSession().getPacketBufferSize();
    encrypted = Buffers.withRoom(encrypted, Math.max(1, packetSize - encrypted.remaining()));
    int count;
    try {
      count = underlying.read(encrypted);
    } catch (SocketException reset) {
      throw mayBeRefused ? probablyRefused(reset) : reset;
    } finally {
      encrypted.flip();
    }
    if (count < 0 && mayBeRefused) {
      throw probablyRefused(null);
    } else if (count < 0) {
      throw established
          ? new SSLException("The peer closed without ending TLS, so data may be missing.")
          : new SSLHandshakeException("The peer closed during the TLS handshake.");
    }
    needsInput = count == 0;
    return count > 0;
  }

  private static SSLException probablyRefused(@Nullable IOException cause) {
    return new SSLException(
        "The server closed without ending TLS, straight after the handshake. If it asks for a"
            + " client certificate, it may have refused this one.",
        cause);
  }

  private HandshakeStatus decrypt() throws SSLException {
    decrypted = Buffers.withRoom(decrypted, engine.getSession().getApplicationBufferSize());
    SSLEngineResult result;
    try {
      result = engine.unwrap(encrypted, decrypted);
    } finally {
      decrypted.flip();
    }
    switch (result.getStatus()) {
      case OK -> {}
      case BUFFER_UNDERFLOW -> needsInput = true;
      case CLOSED -> ended = true;
      case BUFFER_OVERFLOW -> {
        // The session raises its sizes on meeting a large record, and the next try then fits.
        if (decrypted.capacity() >= engine.getSession().getApplicationBufferSize()) {
          throw new SSLException("A TLS record is larger than the session allows.");
        }
      }
    }
    return result.getHandshakeStatus();
  }

  private void answer(HandshakeStatus status) throws SSLException {
    if (status == HandshakeStatus.NEED_TASK) {
      throw new SSLException("The peer asked to renegotiate TLS, which is refused. Use TLS 1.3.");
    }
    if (status == HandshakeStatus.NEED_WRAP) {
      sender.queueControlRecords();
      sender.flushIfPossible();
    }
  }

  private SSLException fail(SSLException cause) {
    failure = cause;
    sender.sendClosingAlert();
    return cause;
  }

  @Override
  public int write(ByteBuffer source) throws IOException {
    return (int) write(new ByteBuffer[] {source}, 0, 1);
  }

  @Override
  public long write(ByteBuffer[] sources, int offset, int length) throws IOException {
    requireOpen();
    requireNoFailure();
    try {
      return sender.write(sources, offset, length);
    } catch (IOException broken) {
      throw refusalBehind(broken);
    }
  }

  /** A server that refuses a client sends an alert and closes, which a write sees as a reset. */
  private IOException refusalBehind(IOException broken) {
    if (broken instanceof SSLException || broken instanceof ClosedChannelException) {
      return broken;
    }
    synchronized (readLock) {
      try {
        if (mayBeRefused) {
          decryptData();
        }
      } catch (SSLException refusal) {
        return refusal;
      } catch (IOException alsoBroken) {
        // The write's own failure says as much.
      }
    }
    return broken;
  }

  private void requireOpen() throws ClosedChannelException {
    if (closed) {
      throw new ClosedChannelException();
    }
  }

  @Override
  public boolean flush() throws IOException {
    requireOpen();
    try {
      return sender.flush();
    } catch (IOException broken) {
      throw refusalBehind(broken);
    }
  }

  @Override
  public Event readable() {
    synchronized (readLock) {
      return needsInput && !decrypted.hasRemaining() ? underlying.readable() : AT_ONCE;
    }
  }

  @Override
  public Event writable() {
    return underlying.writable();
  }

  @Override
  public void shutdownOutput() throws IOException {
    requireOpen();
    sender.shutdown();
  }

  @Override
  public Optional<SocketChannel> socket() {
    return underlying.socket();
  }

  @Override
  public void close() throws IOException {
    closed = true;
    try (underlying) {
      // During the handshake a step may hold the engine's lock, and a close must not wait.
      if (established) {
        sender.sendClosingAlert();
      }
      // Unread input, such as a session ticket, would turn the close into a reset. The peer could
      // then miss the last records, or the alert that says why its handshake failed.
      underlying.socket().ifPresent(UnreadInput::discard);
    }
  }
}
