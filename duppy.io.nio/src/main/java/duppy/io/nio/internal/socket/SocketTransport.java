package duppy.io.nio.internal.socket;

import duppy.api.Event;
import duppy.api.Scheduler;
import duppy.io.nio.Transport;
import java.io.Closeable;
import java.io.IOException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SocketChannel;
import java.util.Optional;

/** A TCP or Unix socket. */
public final class SocketTransport implements Transport {
  /**
   * The most that one system call moves. The JDK copies all of a heap buffer through a direct one
   * on every attempt, and each carrier thread keeps those for good.
   */
  public static final int MAX_TRANSFER = 64 * 1024;

  private static final int MAX_GATHERED_BUFFERS = 64;

  private final Scheduler<?> scheduler;
  private final SocketChannel channel;
  private final Event readable;
  private volatile boolean hasWritten;

  /** This is set before a close discards input. */
  private volatile boolean isClosing;

  private SocketTransport(Scheduler<?> scheduler, SocketChannel channel) {
    this.scheduler = scheduler;
    this.channel = channel;
    this.readable = Event.read(channel);
  }

  /** Takes over a channel, and closes it if it cannot be set up. */
  public static Transport adopt(Scheduler<?> scheduler, SocketChannel channel) throws IOException {
    try {
      channel.configureBlocking(false);
      if (channel.supportedOptions().contains(StandardSocketOptions.TCP_NODELAY)) {
        channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
      }
      return new SocketTransport(scheduler, channel);
    } catch (IOException | RuntimeException | Error failure) {
      Closing.after(failure, channel);
      throw failure;
    }
  }

  @Override
  public int read(ByteBuffer target) throws IOException {
    int limit = narrow(target, MAX_TRANSFER);
    try {
      int count = channel.read(target);
      // Look after the read, so that nothing which follows a discarded byte reaches the reader.
      if (isClosing) {
        target.position(target.position() - Math.max(count, 0));
        throw new ClosedChannelException();
      }
      return count;
    } finally {
      target.limit(limit);
    }
  }

  @Override
  public int write(ByteBuffer source) throws IOException {
    noteWrite();
    int limit = narrow(source, MAX_TRANSFER);
    try {
      return channel.write(source);
    } finally {
      source.limit(limit);
    }
  }

  @Override
  public long write(ByteBuffer[] sources, int offset, int length) throws IOException {
    int count = 1;
    int room = MAX_TRANSFER;
    while (count < Math.min(length, MAX_GATHERED_BUFFERS)
        && sources[offset + count - 1].remaining() < room) {
      room -= sources[offset + count++ - 1].remaining();
    }
    if (count == 1) {
      return write(sources[offset]);
    }
    noteWrite();
    ByteBuffer last = sources[offset + count - 1];
    int limit = narrow(last, room);
    try {
      return channel.write(sources, offset, count);
    } finally {
      last.limit(limit);
    }
  }

  private void noteWrite() {
    if (!hasWritten) {
      hasWritten = true;
    }
  }

  /** Leaves {@code most} bytes remaining at most, and returns the limit to restore. */
  private static int narrow(ByteBuffer buffer, int most) {
    int limit = buffer.limit();
    if (buffer.remaining() > most) {
      buffer.limit(buffer.position() + most);
    }
    return limit;
  }

  @Override
  public Event readable() {
    return readable;
  }

  @Override
  public Event writable() {
    return Event.write(channel);
  }

  @Override
  public void shutdownOutput() throws IOException {
    channel.shutdownOutput();
  }

  @Override
  public Optional<SocketChannel> socket() {
    return Optional.of(channel);
  }

  @Override
  public void close() throws IOException {
    try (Closeable _ = () -> scheduler.closeChannel(channel)) {
      disableBlockingLinger();
      // Unread input would turn the close into a reset, which drops what is not yet sent.
      if (hasWritten && channel.isOpen() && !channel.isBlocking()) {
        isClosing = true;
        UnreadInput.discard(channel);
      }
    }
  }

  /**
   * A positive SO_LINGER makes the system's close block, even in non-blocking mode. The JDK turns
   * it off only for a channel that is registered with a selector.
   */
  private void disableBlockingLinger() {
    try {
      if (channel.isOpen()
          && channel.supportedOptions().contains(StandardSocketOptions.SO_LINGER)
          && channel.getOption(StandardSocketOptions.SO_LINGER) > 0) {
        channel.setOption(StandardSocketOptions.SO_LINGER, -1);
      }
    } catch (IOException closedOrReset) {
      // Such a socket has nothing left to send.
    }
  }
}
