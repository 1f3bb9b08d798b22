package duppy.io.nio.internal.stream;

import duppy.api.Event;
import duppy.io.nio.Transport;
import duppy.io.nio.internal.scheduling.Scheduling;
import duppy.io.nio.internal.scheduling.YieldBudget;
import duppy.io.nio.internal.socket.OpenConnections;
import duppy.io.nio.internal.socket.SocketTransport;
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
  private final Scheduling<?> scheduling;
  private final YieldBudget budget;
  private final Timeouts timeouts;
  private final InputWait input;
  private volatile Transport transport;

  /** This is null unless a stop may close the connection. */
  private final OpenConnections.@Nullable Entry entry;

  /** Whether the last read emptied a socket, so that another would most likely find nothing. */
  private boolean emptied;

  /** Whether a wait has ever ended with bytes. Until then there may be no poller to wait with. */
  private boolean wasPolled;

  /** This is set once input is being discarded. A reader then waits for it, and fails. */
  private volatile @Nullable Event closed;

  /** Makes one with no timeouts. If it {@code endsWithScheduler}, a stop may close it. */
  public ParkingTransport(
      Scheduling<?> scheduling, Transport transport, boolean endsWithScheduler) {
    this.scheduling = scheduling;
    this.budget = new YieldBudget(scheduling);
    this.input = new InputWait(scheduling);
    this.timeouts = input.timeouts();
    this.transport = transport;
    this.entry = endsWithScheduler ? OpenConnections.add(scheduling, transport, this) : null;
  }

  /** Keeps a stop from closing the connection under a caller that outlives it. */
  public void noteUse() {
    if (entry != null) {
      entry.noteUse();
    }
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

  /** Call this before any input is discarded. */
  void holdReaderUntil(Event close) {
    closed = close;
  }

  public YieldBudget budget() {
    return budget;
  }

  public Timeouts timeouts() {
    return timeouts;
  }

  /** Reads one byte at least, or returns -1 at the end. The caller checks the budget. */
  int read(ByteBuffer target) throws IOException {
    noteUse();
    if (timeouts.pastDeadline()) {
      throw readTimedOut();
    }
    int room = target.remaining();
    int count = -1;
    try {
      count = readOrWait(target);
      return count;
    } finally {
      emptied = count > 0 && count < Math.min(room, SocketTransport.MAX_TRANSFER);
      if (count < 0) {
        // The reader may never come back, and must leave no timer behind.
        input.wake();
      }
    }
  }

  private int readOrWait(ByteBuffer target) throws IOException {
    // Waiting first saves the system call that would fail. Code that cannot park tries first.
    boolean waitsFirst =
        emptied && wasPolled && closed == null && transport instanceof SocketTransport;
    boolean missed = waitsFirst && !tryAwaitInput();
    for (boolean expired = false; ; missed = false) {
      int count = readNow(target);
      if (count != 0) {
        budget.spend(count);
        return count;
      }
      if (expired) {
        throw readTimedOut();
      }
      expired =
          (missed || !tryAwaitInput())
              ? !awaitUnlessExpired(transport.readable(), input.idleTimer())
              : timeouts.pastDeadline();
    }
  }

  private boolean tryAwaitInput() {
    boolean ready = input.tryAwait(transport.readable());
    if (ready) {
      wasPolled = true;
      budget.renew();
    }
    return ready;
  }

  private boolean awaitUnlessExpired(Event ready, IdleTimer idle) {
    return !timeouts.pastDeadline() && !idle.hasExpired() && await(ready, idle);
  }

  /** Closes the transport, and takes off the reader's timer. */
  public void close() throws IOException {
    if (entry != null) {
      entry.remove();
    }
    try {
      transport.close();
    } finally {
      input.wake();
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
    noteUse();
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
    if (timeouts.pastDeadline()) {
      throw writeTimedOut(sent);
    }
    for (boolean expired = false; ; expired = !await(transport.writable())) {
      long count = transport.write(sources, first, sources.length - first);
      if (count > 0) {
        budget.spend(count);
        return count;
      }
      if (expired) {
        throw writeTimedOut(sent);
      }
    }
  }

  /** Parks, and returns false if a timeout ended the wait. */
  private boolean await(Event ready) {
    return await(ready, new IdleTimer(scheduling, timeouts));
  }

  private boolean await(Event ready, IdleTimer idle) {
    while (true) {
      Event changed = timeouts.nextChange();
      Duration expiry = earlier(idle.expiry(), timeouts.deadline());
      List<Event> fired;
      if (expiry == null) {
        fired = budget.await(ready, changed);
      } else {
        fired = budget.await(ready, changed, Event.deadline(expiry));
      }
      // The timeouts are read again, since another thread may have changed them during the wait.
      if (timeouts.pastDeadline()) {
        return false;
      } else if (fired.contains(ready)) {
        return true;
      } else if (idle.hasExpired()) {
        return false;
      }
    }
  }

  private static @Nullable Duration earlier(@Nullable Duration one, @Nullable Duration other) {
    return one == null ? other : other == null ? one : Scheduling.min(one, other);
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
    Duration idle = timeouts.idle();
    return idle == null || timeouts.pastDeadline()
        ? "the connection's deadline has passed"
        : "the peer was idle for " + idle;
  }
}
