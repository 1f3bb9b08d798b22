package duppy.testkit;

import duppy.api.Event;
import duppy.api.Scheduler;
import duppy.io.nio.Transport;
import duppy.testkit.internal.transport.Signal;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.channels.ClosedChannelException;
import java.util.ArrayDeque;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.function.Supplier;

/**
 * A listening socket in memory. Give it to {@code Io.listener}, run the accept loop on that, and
 * play each client through {@link #connect}.
 *
 * <p>Any thread may call any method, and none parks or blocks. It works on a real scheduler as well
 * as on a {@link VirtualScheduler}.
 */
public final class MemoryListener implements Transport.Source {
  private static final SocketAddress ADDRESS = InetSocketAddress.createUnresolved("memory", 0);

  private final Supplier<MemoryTransport> newClient;

  // Guarded by this.
  private final Queue<MemoryTransport> backlog = new ArrayDeque<>();
  private final Signal acceptable = new Signal();
  private boolean closed;

  private MemoryListener(Supplier<MemoryTransport> newClient) {
    this.newClient = newClient;
  }

  /**
   * {@return a new listener}
   *
   * @param <P> the application's priority type
   * @param scheduler whose clock the delays of its connections use
   * @param priority of the short tasks that deliver delayed bytes
   */
  public static <P> MemoryListener open(Scheduler<P> scheduler, P priority) {
    Objects.requireNonNull(scheduler, "scheduler");
    Objects.requireNonNull(priority, "priority");
    return new MemoryListener(() -> MemoryTransport.open(scheduler, priority));
  }

  /**
   * Connects a client, which may send before it is accepted.
   *
   * @return the client's end; the accepted connection is over its {@link MemoryTransport#peer}
   * @throws ConnectException if the listener is closed
   */
  public synchronized MemoryTransport connect() throws ConnectException {
    if (closed) {
      throw new ConnectException("Connection refused: the listener is closed.");
    }
    MemoryTransport client = newClient.get();
    backlog.add(client.peer());
    acceptable.raise();
    return client;
  }

  @Override
  public synchronized Optional<Transport> accept() throws ClosedChannelException {
    if (closed) {
      throw new ClosedChannelException();
    }
    return Optional.ofNullable(backlog.poll());
  }

  @Override
  public synchronized Event acceptable() {
    return acceptable.event(closed || !backlog.isEmpty());
  }

  /** {@return the unresolved {@code memory:0}} */
  @Override
  public SocketAddress address() {
    return ADDRESS;
  }

  /** Refuses further clients, and closes on those that were not accepted. */
  @Override
  public synchronized void close() {
    closed = true;
    backlog.forEach(MemoryTransport::close);
    backlog.clear();
    acceptable.raise();
  }
}
