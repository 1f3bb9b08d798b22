package duppy.io.nio.internal.socket;

import duppy.api.Event;
import duppy.api.ivar.IVar;
import duppy.io.nio.Transport;
import duppy.io.nio.internal.scheduling.Scheduling;
import duppy.io.nio.internal.scheduling.YieldBudget;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.SocketAddress;
import java.net.SocketTimeoutException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Accepts connections, and backs off while the system cannot. */
public final class Acceptor {
  /** A listening socket's non-blocking accept. */
  public interface Source {
    /** Returns null if no client is waiting. */
    @Nullable SocketChannel accept() throws IOException;
  }

  private static final long FIRST_PAUSE_MILLIS = 10;
  private static final long LONGEST_PAUSE_MILLIS = 1_000;
  private static final Duration REPORT_GAP = Duration.ofSeconds(10);

  static {
    // A logger's first line opens the JDK's time-zone file. If that fails for want of a descriptor,
    // time zones stay broken for the life of the JVM.
    var _ = ZoneId.systemDefault().getRules();
  }

  private final Scheduling<?> scheduling;
  private final SocketAddress address;
  private final Source source;
  private final Event clientWaiting;
  private final YieldBudget budget;
  private final AtomicReference<Duration> nextReport;
  private final IVar<Boolean> closed = IVar.on(Runnable::run);

  /** Makes one that calls {@code source} again after {@code clientWaiting}. */
  public Acceptor(
      Scheduling<?> scheduling, SocketAddress address, Source source, Event clientWaiting) {
    this.scheduling = scheduling;
    this.address = address;
    this.source = source;
    this.clientWaiting = clientWaiting;
    this.budget = new YieldBudget(scheduling.scheduler());
    this.nextReport = new AtomicReference<>(scheduling.after(Duration.ZERO));
  }

  /** Parks until a client connects, or until {@code deadline} if there is one. */
  public Transport accept(@Nullable Duration deadline) throws IOException {
    budget.beforeOperation();
    long pauseMillis = FIRST_PAUSE_MILLIS;
    while (true) {
      Event[] retry = {clientWaiting};
      try {
        Transport transport = nextClient();
        if (transport != null) {
          return transport;
        }
        pauseMillis = FIRST_PAUSE_MILLIS;
      } catch (ClosedChannelException over) {
        throw SocketErrors.named("Cannot accept on " + address, over);
      } catch (IOException failure) {
        report(failure);
        // The client is still queued, so waiting for one would spin.
        retry = new Event[] {Event.delay(Duration.ofMillis(pauseMillis)), Event.filled(closed)};
        pauseMillis = Math.min(2 * pauseMillis, LONGEST_PAUSE_MILLIS);
      }
      if (!budget.awaitUnlessPast(deadline, retry)) {
        throw new SocketTimeoutException("No client connected to " + address + " in time.");
      }
    }
  }

  /** Returns null if no client is waiting. */
  private @Nullable Transport nextClient() throws IOException {
    for (SocketChannel client; (client = source.accept()) != null; budget.beforeOperation()) {
      try {
        return SocketTransport.adopt(scheduling.scheduler(), client);
      } catch (IOException dropped) {
        // macOS refuses options on a socket that its peer has reset. The listener is sound.
      }
    }
    return null;
  }

  /** Wakes those who are backing off, because the socket has been closed. */
  public synchronized void endPauses() {
    if (!closed.isDone()) {
      closed.fill(true);
    }
  }

  private void report(IOException failure) {
    Duration due = Objects.requireNonNull(nextReport.get());
    if (scheduling.reached(due) && nextReport.compareAndSet(due, scheduling.after(REPORT_GAP))) {
      String message =
          "Cannot accept on %s (%s), and will keep trying. If descriptors ran out, raise ulimit -n."
              .formatted(address, failure.getMessage());
      scheduling.report(new UncheckedIOException(message, failure));
    }
  }
}
