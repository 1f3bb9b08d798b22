package duppy.io.nio.internal.socket;

import duppy.api.Event;
import duppy.io.nio.Transport;
import duppy.io.nio.internal.scheduling.Scheduling;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.UnixDomainSocketAddress;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;

/** Makes outgoing connections. */
public final class Connector {
  private static final long LONGEST_PAUSE_MILLIS = 64;

  private Connector() {}

  /** Parks until one of the addresses that {@code target} stands for has answered. */
  public static Transport connect(Scheduling<?> scheduling, SocketAddress target, Duration timeout)
      throws IOException {
    Duration deadline = scheduling.after(timeout);
    if (target instanceof UnixDomainSocketAddress unix) {
      return connectUnix(scheduling, unix, deadline);
    }
    List<SocketAddress> addresses =
        target instanceof InetSocketAddress name && name.isUnresolved()
            ? interleave(NameLookups.resolve(scheduling, name, deadline), name.getPort())
            : List.of(target);
    return new ConnectRace(scheduling, target, addresses, deadline).run();
  }

  /** Alternates the address families, starting with the resolver's first (RFC 8305, section 4). */
  private static List<SocketAddress> interleave(InetAddress[] found, int port) {
    Queue<SocketAddress> preferred = new ArrayDeque<>();
    Queue<SocketAddress> other = new ArrayDeque<>();
    for (InetAddress address : found) {
      (address.getClass() == found[0].getClass() ? preferred : other)
          .add(new InetSocketAddress(address, port));
    }
    List<SocketAddress> ordered = new ArrayList<>();
    while (ordered.size() < found.length) {
      boolean preferredIsNext =
          other.isEmpty() || (ordered.size() % 2 == 0 && !preferred.isEmpty());
      ordered.add((preferredIsNext ? preferred : other).remove());
    }
    return ordered;
  }

  /** The system has no event for room in a Unix listener's queue, so this tries again and again. */
  private static Transport connectUnix(
      Scheduling<?> scheduling, UnixDomainSocketAddress address, Duration deadline)
      throws IOException {
    for (long pauseMillis = 1; ; pauseMillis = Math.min(2 * pauseMillis, LONGEST_PAUSE_MILLIS)) {
      try {
        return new ConnectRace(scheduling, address, List.of(address), deadline).run();
      } catch (SocketException failure) {
        if (!mayMeanFullQueue(failure, address)) {
          throw failure;
        }
        if (scheduling.reached(deadline)) {
          IOException timeout =
              new SocketTimeoutException(
                  "Connecting to " + address + " timed out. Its queue may be full.");
          timeout.initCause(failure);
          throw timeout;
        }
      }
      scheduling.await(Event.delay(Duration.ofMillis(pauseMillis)), Event.deadline(deadline));
    }
  }

  /**
   * The JDK reports EAGAIN as a plain SocketException, whose text depends on the locale. So this
   * rules out the other causes: a bad path, and a socket that is not a stream.
   */
  private static boolean mayMeanFullQueue(
      SocketException failure, UnixDomainSocketAddress address) {
    String message = String.valueOf(failure.getMessage());
    return failure.getClass() == SocketException.class
        && !message.endsWith("Protocol wrong type for socket")
        && !message.endsWith("path too long")
        && SocketFile.mayBeSocket(address.getPath());
  }
}
