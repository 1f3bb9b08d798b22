package duppy.io.nio.internal.tls;

import duppy.api.Event;
import duppy.io.nio.Transport;
import duppy.io.nio.internal.socket.UnreadInput;
import java.io.IOException;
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
 * TLS over another transport, the underlying. A read returns 0 only once every whole record that has left
 * the underlying is delivered, so nobody waits on a selector for bytes that are already here.
 */
public final class TlsTransport implements Transport {
  /** What a handshake needs before it can go on. */
  public enum Need {
    NOTHING,
    BYTES,
    ROOM,
    TASKS
  }

  /** Bounds one call, since a peer can send records that hold no data for ever. */
  private static final int MAX_READS = 8;

  private static final Event AT_ONCE = Event.delay(Duration.ZERO);

  private final SSLEngine engine;
  private final Transport underlying;
  private final TlsSender sender;
  private volatile boolean established;
  private volatile boolean closed;

  // The reader's alone. Each buffer's remaining bytes are the unread ones.
  private ByteBuffer encrypted;
  private ByteBuffer decrypted = ByteBuffer.allocate(0);
  private boolean needsInput;
  private boolean ended;
  private @Nullable SSLException failure;

  /** {@code alreadyRead} are bytes that were taken from the underlying before TLS began. */
  public TlsTransport(SSLEngine engine, Transport underlying, byte[] alreadyRead) throws SSLException {
    this.engine = engine;
    this.underlying = underlying;
    this.sender = new TlsSender(engine, underlying);
    this.encrypted = ByteBuffer.wrap(alreadyRead);
    this.needsInput = alreadyRead.length == 0;
    engine.beginHandshake();
  }

  /** Takes the handshake as far as it goes without waiting. */
  public Need handshake() throws IOException {
    try {
      for (int reads = 0; ; ) {
        sender.queueControlRecords();
        if (!sender.flush()) {
          return Need.ROOM;
        }
        HandshakeStatus status = engine.getHandshakeStatus();
        if (status == HandshakeStatus.NEED_TASK) {
          return Need.TASKS;
        } else if (ended || engine.isOutboundDone()) {
          throw new SSLHandshakeException("The peer gave up the TLS handshake.");
        } else if (status == HandshakeStatus.NOT_HANDSHAKING) {
          established = true;
          return Need.NOTHING;
        } else if (!needsInput) {
          decrypt();
        } else if (reads++ == MAX_READS || !receive()) {
          return Need.BYTES;
        }
      }
    } catch (SSLException refused) {
      throw fail(refused);
    }
  }

  /** Runs the engine's slow steps: key exchange, signing and checking certificates. */
  public void runTasks() {
    for (Runnable task; (task = engine.getDelegatedTask()) != null; ) {
      task.run();
    }
  }

  @Override
  public int read(ByteBuffer target) throws IOException {
    requireOpen();
    for (int reads = 0; !decrypted.hasRemaining(); ) {
      if (failure != null) {
        // A failed engine reports a close, which would pass for a clean end.
        throw new SSLException(failure.getMessage(), failure);
      }
      if (ended) {
        return -1;
      }
      try {
        if (!needsInput) {
          answer(decrypt());
        } else if (reads++ == MAX_READS || !receive()) {
          return 0;
        }
      } catch (SSLException broken) {
        throw fail(broken);
      }
    }
    int count = Math.min(target.remaining(), decrypted.remaining());
    target.put(decrypted.array(), decrypted.position(), count);
    decrypted.position(decrypted.position() + count);
    return count;
  }

  private boolean receive() throws IOException {
    int packetSize = engine.getSession().getPacketBufferSize();
    encrypted = Buffers.withRoom(encrypted, Math.max(1, packetSize - encrypted.remaining()));
    int count;
    try {
      count = underlying.read(encrypted);
    } finally {
      encrypted.flip();
    }
    if (count < 0) {
      throw established
          ? new SSLException("The peer closed without ending TLS, so data may be missing.")
          : new SSLHandshakeException("The peer closed during the TLS handshake.");
    }
    needsInput = count == 0;
    return count > 0;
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
    return sender.write(sources, offset, length);
  }

  private void requireOpen() throws ClosedChannelException {
    if (closed) {
      throw new ClosedChannelException();
    }
  }

  @Override
  public boolean flush() throws IOException {
    return sender.flush();
  }

  @Override
  public Event readable() {
    return needsInput && !decrypted.hasRemaining() ? underlying.readable() : AT_ONCE;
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
      // During the handshake a slow task may hold the engine's lock, and a close must not wait.
      if (established) {
        sender.sendClosingAlert();
        // A session ticket is input that even a party who expects none has left unread.
        underlying.socket().ifPresent(UnreadInput::discard);
      }
    }
  }
}
