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
import java.time.Duration;
import java.time.ZoneId;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Accepts connections, and backs off while the system cannot. */
public final class Acceptor {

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
  private final Transport.Source source;
  private final YieldBudget budget;
  private final AtomicReference<Duration> nextReport;
  private final IVar<Boolean> closed = IVar.on(Runnable::run);

  /** Makes one that has not failed yet. */
  public Acceptor(Scheduling<?> scheduling, Transport.Source source) {
    this.scheduling = scheduling;
    this.address = source.address();
    this.source = source;
    this.budget = new YieldBudget(scheduling);
    this.nextReport = new AtomicReference<>(scheduling.after(Duration.ZERO));
  }

  /** Parks until a client connects, or until {@code deadline} if there is one. */
  public Transport accept(@Nullable Duration deadline) throws IOException {
    budget.beforeOperation();
    long pauseMillis = FIRST_PAUSE_MILLIS;
    while (true) {
      Event[] retry;
      try {
        Optional<Transport> client = source.accept();
        if (client.isPresent()) {
          return client.get();
        }
        retry = new Event[] {source.acceptable()};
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
