package duppy.io.nio.internal.socket;

import duppy.api.Event;
import duppy.io.nio.Transport;
import duppy.io.nio.internal.scheduling.Scheduling;
import java.io.IOException;
import java.net.SocketAddress;
import java.net.SocketTimeoutException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.channels.UnsupportedAddressTypeException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * The staggered connection attempts of RFC 8305. Each starts when the one before it has failed or
 * has had its delay. The first to connect wins, and the others are closed.
 */
final class ConnectRace {
  private static final Duration ATTEMPT_DELAY = Duration.ofMillis(250);

  private record Attempt(SocketAddress address, SocketChannel channel, Transport transport) {}

  private final Scheduling<?> scheduling;
  private final SocketAddress target;
  private final Duration deadline;
  private final Queue<SocketAddress> untried;
  private final List<Attempt> pending = new ArrayList<>();
  private final List<IOException> failures = new ArrayList<>();

  /** Null means that the next attempt is due now. */
  private @Nullable Duration nextStart;

  ConnectRace(
      Scheduling<?> scheduling,
      SocketAddress target,
      List<SocketAddress> addresses,
      Duration deadline) {
    this.scheduling = scheduling;
    this.target = target;
    this.deadline = deadline;
    this.untried = new ArrayDeque<>(addresses);
  }

  Transport run() throws IOException {
    try {
      while (true) {
        Transport winner = takeWinner();
        if (winner != null) {
          return winner;
        }
        Duration wakeAt = untried.isEmpty() ? deadline : nextStart;
        if (wakeAt != null && !pending.isEmpty() && !scheduling.reached(wakeAt)) {
          awaitAnyAttempt(wakeAt);
        } else if (!untried.isEmpty()) {
          start(untried.remove());
        } else {
          IOException failure = pending.isEmpty() ? failures.removeLast() : timedOut();
          failures.forEach(failure::addSuppressed);
          throw failure;
        }
      }
    } finally {
      pending.forEach(ConnectRace::close);
    }
  }

  private void start(SocketAddress address) {
    // Each address gets a share of a short timeout, so that all of them are tried.
    Duration share = deadline.minus(scheduling.scheduler().now()).dividedBy(untried.size() + 1);
    nextStart = scheduling.after(Scheduling.min(ATTEMPT_DELAY, share));
    Attempt attempt = null;
    try {
      SocketChannel channel =
          address instanceof UnixDomainSocketAddress
              ? SocketChannel.open(StandardProtocolFamily.UNIX)
              : SocketChannel.open();
      attempt =
          new Attempt(address, channel, SocketTransport.adopt(scheduling.scheduler(), channel));
      pending.add(attempt);
      channel.connect(address);
    } catch (IOException failure) {
      fail(address, attempt, failure);
    } catch (UnsupportedAddressTypeException unsupported) {
      throw SocketErrors.named("Cannot connect to " + address, unsupported);
    }
  }

  private @Nullable Transport takeWinner() {
    for (Attempt attempt : List.copyOf(pending)) {
      try {
        if (attempt.channel.finishConnect()) {
          pending.remove(attempt);
          return attempt.transport;
        }
      } catch (IOException failure) {
        fail(attempt.address, attempt, failure);
      }
    }
    return null;
  }

  private void awaitAnyAttempt(Duration wakeAt) {
    List<Event> events = new ArrayList<>();
    pending.forEach(attempt -> events.add(Event.connect(attempt.channel)));
    events.add(Event.deadline(wakeAt));
    scheduling.await(events.toArray(Event[]::new));
  }

  private void fail(SocketAddress address, @Nullable Attempt attempt, IOException failure) {
    if (attempt != null) {
      pending.remove(attempt);
      close(attempt);
    }
    String via = address.equals(target) ? "" : " at " + address;
    failures.add(
        SocketErrors.named("Cannot connect to " + SocketErrors.describe(target) + via, failure));
    nextStart = null;
  }

  private IOException timedOut() {
    List<SocketAddress> silent = pending.stream().map(Attempt::address).toList();
    String detail = silent.equals(List.of(target)) ? "" : " No answer came from " + silent + ".";
    return new SocketTimeoutException(
        "Connecting to " + SocketErrors.describe(target) + " timed out." + detail);
  }

  private static void close(Attempt attempt) {
    try {
      attempt.transport.close();
    } catch (IOException ignored) {
      // Nothing was sent on it, and the caller has a connection or a better failure to get.
    }
  }
}
