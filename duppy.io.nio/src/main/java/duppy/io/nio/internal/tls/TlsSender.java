package duppy.io.nio.internal.tls;

import duppy.io.nio.Transport;
import java.io.IOException;
import java.nio.ByteBuffer;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLEngineResult.HandshakeStatus;
import javax.net.ssl.SSLEngineResult.Status;
import javax.net.ssl.SSLException;

/** The outgoing half of TLS. It has a lock because the reader and a closer also send records. */
final class TlsSender {
  private static final ByteBuffer[] NO_DATA = {ByteBuffer.allocate(0)};

  /** Bounds the replies owed to a peer that keeps asking for new keys and never reads. */
  private static final int MAX_HELD = 128 * 1024;

  private final SSLEngine engine;
  private final Transport underlying;

  /** Its remaining bytes are records that the underlying transport has not taken yet. */
  private ByteBuffer held = ByteBuffer.allocate(0);

  private boolean shutdownOwed;

  TlsSender(SSLEngine engine, Transport underlying) {
    this.engine = engine;
    this.underlying = underlying;
  }

  /** Takes one record's worth at most, and only when the last has gone out. */
  synchronized int write(ByteBuffer[] sources, int offset, int length) throws IOException {
    while (flush()) {
      SSLEngineResult result = wrap(sources, offset, length);
      if (result.bytesConsumed() > 0) {
        flush();
        return result.bytesConsumed();
      }
      if (result.getStatus() == Status.CLOSED || result.bytesProduced() == 0) {
        throw new SSLException("The TLS session is closed for writing.");
      }
    }
    return 0;
  }

  /** Queues the records that the engine itself wants sent: handshake, new keys, alerts. */
  synchronized void queueControlRecords() throws SSLException {
    while (engine.getHandshakeStatus() == HandshakeStatus.NEED_WRAP) {
      if (wrap(NO_DATA, 0, 1).bytesProduced() == 0) {
        return;
      }
    }
  }

  private SSLEngineResult wrap(ByteBuffer[] sources, int offset, int length) throws SSLException {
    if (held.remaining() > MAX_HELD) {
      throw new SSLException("The peer asks for TLS replies and does not read them.");
    }
    held = Buffers.withRoom(held, engine.getSession().getPacketBufferSize());
    try {
      return engine.wrap(sources, offset, length, held);
    } finally {
      held.flip();
    }
  }

  synchronized boolean flush() throws IOException {
    while (held.hasRemaining()) {
      if (underlying.write(held) == 0) {
        return false;
      }
    }
    if (shutdownOwed) {
      shutdownOwed = false;
      underlying.shutdownOutput();
    }
    return underlying.flush();
  }

  /** Sends what fits now. A broken transport is left for the next write or read to report. */
  void flushIfPossible() {
    try {
      flush();
    } catch (IOException broken) {
      // The caller has bytes to deliver, or a better failure to throw.
    }
  }

  synchronized void shutdown() throws SSLException {
    engine.closeOutbound();
    queueControlRecords();
    shutdownOwed = true;
  }

  /** Tells the peer that the session is over, or why it failed, if that can be done at once. */
  synchronized void sendClosingAlert() {
    engine.closeOutbound();
    try {
      queueControlRecords();
    } catch (SSLException alreadyFailed) {
      return;
    }
    flushIfPossible();
  }
}
