package duppy.io.nio.internal.stream;

import duppy.api.Event;
import duppy.io.nio.Transport;
import duppy.io.nio.internal.scheduling.Scheduling;
import duppy.io.nio.internal.scheduling.YieldBudget;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A transport made to park, under a connection's timeouts. Every wait is followed by one more try,
 * so bytes that arrive together with a timeout win.
 */
public final class ParkingTransport {
  private record Limit(Duration value, Event event) {}

  private final Scheduling<?> scheduling;
  private final YieldBudget budget;
  private volatile Transport transport;
  private volatile @Nullable Limit idle;
  private volatile @Nullable Limit deadline;

  /** Once input is being discarded, the close for which a reader waits. */
  private volatile @Nullable Event closed;

  /** Makes one with no timeouts. */
  public ParkingTransport(Scheduling<?> scheduling, Transport transport) {
    this.scheduling = scheduling;
    this.budget = new YieldBudget(scheduling.scheduler());
    this.transport = transport;
  }

  public Scheduling<?> scheduling() {
    return scheduling;
  }

  public Transport transport() {
    return transport;
  }

  public void replaceTransport(Transport layered) {
    transport = layered;
  }

  /** It must come before any input is discarded. */
  void holdReaderUntil(Event close) {
    closed = close;
  }

  public YieldBudget budget() {
    return budget;
  }

  /** Null is no timeout. */
  public void setIdleTimeout(@Nullable Duration timeout) {
    idle = timeout == null ? null : new Limit(timeout, Event.delay(timeout));
  }

  /** Null is no deadline. */
  public void setDeadline(@Nullable Duration fromNow) {
    Duration time = fromNow == null ? null : scheduling.after(fromNow);
    deadline = time == null ? null : new Limit(time, Event.deadline(time));
  }

  /** Returns {@code ready}, and after it the idle timeout if there is one. */
  public List<Event> orIdle(Event ready) {
    Limit limit = idle;
    return limit == null ? List.of(ready) : List.of(ready, limit.event);
  }

  /** Returns whether a wait on {@parking #orIdle} was ended by the idle timeout alone. */
  public boolean isOnlyIdle(List<Event> fired) {
    Limit limit = idle;
    return limit != null && fired.getFirst().equals(limit.event);
  }

  /** Reads one byte at least, or returns -1 at the end. The caller paces the operation. */
  int read(ByteBuffer target) throws IOException {
    if (pastDeadline()) {
      throw readTimedOut();
    }
    for (boolean expired = false; ; expired = !await(transport.readable())) {
      int count = readNow(target);
      if (count != 0) {
        budget.moved(count);
        return count;
      }
      if (expired) {
        throw readTimedOut();
      }
    }
  }

  private int readNow(ByteBuffer target) throws IOException {
    int position = target.position();
    // Look after the read, so that nothing which follows a discarded byte reaches the reader.
    try {
      int count = transport.read(target);
      if (closed == null) {
        return count;
      }
    } catch (IOException failure) {
      if (closed == null) {
        throw failure;
      }
    }
    target.position(position);
    // A reader that failed at once would close the socket, and cut the linger short.
    throw await(Objects.requireNonNull(closed)) ? new ClosedChannelException() : readTimedOut();
  }

  /** Writes every remaining byte, and whatever the transport still holds. */
  public void write(ByteBuffer[] sources) throws IOException {
    long sent = 0;
    for (int first = 0; first < sources.length; first++) {
      while (sources[first].hasRemaining()) {
        sent += writeSome(sources, first, sent);
      }
    }
    for (boolean expired = false; !transport.flush(); expired = !await(transport.writable())) {
      if (expired) {
        throw writeTimedOut(sent);
      }
    }
  }

  private long writeSome(ByteBuffer[] sources, int first, long sent) throws IOException {
    budget.beforeOperation();
    if (pastDeadline()) {
      throw writeTimedOut(sent);
    }
    for (boolean expired = false; ; expired = !await(transport.writable())) {
      long count = transport.write(sources, first, sources.length - first);
      if (count > 0) {
        budget.moved(count);
        return count;
      }
      if (expired) {
        throw writeTimedOut(sent);
      }
    }
  }

  /** Parks, and returns false if a timeout ended the wait. */
  private boolean await(Event ready) {
    Limit idleLimit = idle;
    Limit total = deadline;
    if (total == null) {
      if (idleLimit == null) {
        budget.await(ready);
        return true;
      }
      return budget.await(ready, idleLimit.event).contains(ready);
    }
    List<Event> fired =
        idleLimit == null
            ? budget.await(ready, total.event)
            : budget.await(ready, idleLimit.event, total.event);
    // Another thread may have moved or cleared the deadline during the wait.
    boolean idled = idleLimit != null && fired.contains(idleLimit.event) && !fired.contains(ready);
    return !idled && !pastDeadline();
  }

  private boolean pastDeadline() {
    Limit limit = deadline;
    return limit != null && scheduling.reached(limit.value);
  }

  private SocketTimeoutException readTimedOut() {
    return new SocketTimeoutException("The read timed out: " + whyExpired() + ".");
  }

  private SocketTimeoutException writeTimedOut(long sent) {
    SocketTimeoutException timeout =
        new SocketTimeoutException(
            "The write timed out after " + sent + " bytes: " + whyExpired() + ".");
    timeout.bytesTransferred = (int) Math.min(sent, Integer.MAX_VALUE);
    return timeout;
  }

  private String whyExpired() {
    Limit limit = idle;
    return limit == null || pastDeadline()
        ? "the connection's deadline has passed"
        : "the peer was idle for " + limit.value;
  }
}
