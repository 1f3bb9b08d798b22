package duppy.io.nio.internal.socket;

import duppy.api.Event;
import duppy.api.Scheduler;
import duppy.io.nio.Transport;
import java.io.Closeable;
import java.io.IOException;
import java.net.SocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A TCP or Unix socket that takes connections. */
public final class ListeningSocket implements Transport.Source {

  /** A listening socket's non-blocking accept. */
  public interface Clients {
    /** Returns null if no client is waiting. */
    @Nullable SocketChannel accept() throws IOException;
  }

  /** After so many clients that were dropped, the caller waits, and so lets others run. */
  private static final int MOST_TRIES = 16;

  private final Scheduler<?> scheduler;
  private final Clients clients;
  private final ServerSocketChannel channel;
  private final SocketAddress address;

  /** This is null unless the listener made a file, which it then deletes. */
  private final @Nullable SocketFile file;

  /** Takes over a bound channel. */
  public ListeningSocket(
      Scheduler<?> scheduler, ServerSocketChannel channel, @Nullable SocketFile file)
      throws IOException {
    this(scheduler, channel, channel::accept, file);
  }

  /** Takes its clients from {@code clients}, for tests of a system that fails. */
  public ListeningSocket(
      Scheduler<?> scheduler,
      ServerSocketChannel channel,
      Clients clients,
      @Nullable SocketFile file)
      throws IOException {
    this.scheduler = scheduler;
    this.channel = channel;
    this.clients = clients;
    this.address = channel.getLocalAddress();
    this.file = file;
    channel.configureBlocking(false);
  }

  @Override
  public Optional<Transport> accept() throws IOException {
    SocketChannel client;
    for (int tries = 0; tries < MOST_TRIES && (client = clients.accept()) != null; tries++) {
      try {
        return Optional.of(SocketTransport.adopt(scheduler, client));
      } catch (IOException dropped) {
        // macOS refuses options on a socket that its peer has reset. The listener is sound.
      }
    }
    return Optional.empty();
  }

  @Override
  public Event acceptable() {
    return Event.accept(channel);
  }

  @Override
  public SocketAddress address() {
    return address;
  }

  @Override
  public void close() throws IOException {
    // The file goes first and only once: after this, the path may be another listener's.
    try (Closeable _ = () -> scheduler.closeChannel(channel)) {
      if (file != null) {
        file.delete();
      }
    }
  }
}
