package duppy.io.nio.internal.socket;

import duppy.api.Event;
import duppy.io.nio.Transport;
import duppy.io.nio.internal.scheduling.Scheduling;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.SocketTimeoutException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.net.UnknownHostException;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Future;

/** Makes outgoing connections. */
public final class Connector {
  /** Looks a name up, blocking as long as it likes. */
  public interface Resolver {
    /** Returns one address at least. */
    InetAddress[] resolve(String host) throws UnknownHostException;
  }

  private final Scheduling<?> scheduling;
  private final Resolver resolver;

  /** Makes one that looks names up with {@code resolver}, at the slow priority. */
  public Connector(Scheduling<?> scheduling, Resolver resolver) {
    this.scheduling = scheduling;
    this.resolver = resolver;
  }

  /** Parks until one of the addresses that {@code target} stands for has answered. */
  public Transport connect(SocketAddress target, Duration timeout) throws IOException {
    Duration deadline = scheduling.after(timeout);
    List<? extends SocketAddress> addresses =
        target instanceof InetSocketAddress named && named.isUnresolved()
            ? Arrays.stream(lookUp(named.getHostString(), deadline))
                .map(address -> new InetSocketAddress(address, named.getPort()))
                .toList()
            : List.of(target);
    IOException earlier = null;
    for (int left = addresses.size(); ; left--) {
      // Each address gets a share of the time, so that a silent one does not use it all.
      Duration share = deadline.minus(scheduling.scheduler().now()).dividedBy(left);
      try {
        return attempt(addresses.get(addresses.size() - left), scheduling.after(share));
      } catch (IOException failure) {
        if (earlier != null) {
          failure.addSuppressed(earlier);
        }
        if (left == 1) {
          throw failure;
        }
        earlier = failure;
      }
    }
  }

  private InetAddress[] lookUp(String host, Duration deadline) throws IOException {
    Future<InetAddress[]> lookUp =
        scheduling.runStep(
            () -> scheduling.scheduler().unlocked(() -> resolver.resolve(host)), deadline);
    return switch (lookUp.state()) {
      case SUCCESS -> lookUp.resultNow();
      case FAILED ->
          throw lookUp.exceptionNow() instanceof UnknownHostException unknown
              ? unknown
              : new IOException("Looking up " + host + " failed.", lookUp.exceptionNow());
      case RUNNING, CANCELLED ->
          throw new SocketTimeoutException("Looking up " + host + " timed out.");
    };
  }

  private Transport attempt(SocketAddress address, Duration deadline) throws IOException {
    SocketChannel channel =
        address instanceof UnixDomainSocketAddress
            ? SocketChannel.open(StandardProtocolFamily.UNIX)
            : SocketChannel.open();
    Transport transport = SocketTransport.adopt(scheduling.scheduler(), channel);
    try {
      finish(channel, address, deadline);
      return transport;
    } catch (IOException | RuntimeException | Error failure) {
      Closing.after(failure, transport);
      throw failure;
    }
  }

  private void finish(SocketChannel channel, SocketAddress address, Duration deadline)
      throws IOException {
    try {
      channel.connect(address);
      while (!channel.finishConnect()) {
        if (scheduling.reached(deadline)) {
          throw new SocketTimeoutException("Connecting to " + address + " timed out.");
        }
        scheduling.scheduler().await(Event.connect(channel), Event.deadline(deadline));
      }
    } catch (ConnectException refused) {
      ConnectException named =
          new ConnectException("Cannot connect to " + address + ": " + refused.getMessage());
      named.initCause(refused);
      throw named;
    }
  }
}
