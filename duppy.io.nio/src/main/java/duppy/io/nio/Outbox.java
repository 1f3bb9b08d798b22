package duppy.io.nio;

import duppy.api.Event;
import duppy.api.ivar.IVar;
import duppy.io.nio.internal.stream.IdleTimer;
import duppy.io.nio.internal.stream.Linger;
import duppy.io.nio.internal.stream.ParkingTransport;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * Writes to a connection without ever parking, so that one producer can feed many peers. Bytes go
 * straight out while the peer keeps up, and wait here while it does not. Any thread may call any
 * method, also in a plain task.
 *
 * <p>The peer is <em>dropped</em> when more than the capacity would wait, when it takes nothing for
 * the connection's idle timeout, or when a write fails. That closes the connection, so a peer never
 * gets a stream with a gap in it. The connection's deadline does not apply.
 */
public final class Outbox {
  private static final int MAX_GATHERED_BUFFERS = 64;

  /*
   * OPEN      -> FINISHING  finish()
   * FINISHING -> ENDING     the queue is empty, and the transport is told to end its stream
   * ENDING    -> SENT       the transport has sent all it held, such as TLS's last record
   * any       -> CLOSED     a drop, the connection's close, or the end of the linger
   */
  private enum State {
    OPEN,
    FINISHING,
    ENDING,
    SENT,
    CLOSED
  }

  private final ParkingTransport parking;
  private final Transport transport;
  private final int capacity;
  private final IVar<Boolean> closed = IVar.on(Runnable::run);

  // The lock guards the rest. Tasks are added, and the transport is closed, outside it.
  private final Object lock = new Object();
  private final Queue<ByteBuffer> waiting = new ArrayDeque<>(0);
  private State state = State.OPEN;
  private long pending;
  private @Nullable IOException failure;

  /** Whether a task is waiting for room, in which case it alone writes. */
  private boolean flushing;

  /** While the task waits for room: the transport's event, and how long the peer has been idle. */
  private @Nullable Event room;

  private @Nullable IdleTimer idle;

  /**
   * This grows by each byte that is queued, and by one for what a transport holds back or for the
   * end of the stream. {@code writtenOut} is how much of it the transport has passed on.
   */
  private long queued;

  private long writtenOut;

  /** This is made by one who waits for the bytes to go out, and filled when it must look again. */
  private @Nullable IVar<Boolean> progress;

  /** This is set from SENT on. */
  private @Nullable Linger linger;

  Outbox(ParkingTransport parking, int capacity) {
    if (capacity < 1) {
      throw new IllegalArgumentException(
          "An outbox's capacity must be 1 byte or more, not " + capacity + ".");
    }
    this.parking = parking;
    this.transport = parking.transport();
    this.capacity = capacity;
  }

  /**
   * Sends the remaining bytes of {@code chunk}, now or later. They are not copied and its position
   * does not move, so offer one buffer to every outbox, and never change its bytes afterwards.
   *
   * @param chunk a heap or direct buffer
   * @return false if the peer is dropped, now or before, or the outbox is finished or closed
   */
  public boolean offer(ByteBuffer chunk) {
    parking.noteUse();
    ByteBuffer view = chunk.duplicate();
    try {
      List<Event> events;
      synchronized (lock) {
        if (state != State.OPEN) {
          return false;
        }
        if (!sendOrEnqueue(view)) {
          return true;
        }
        flushing = true;
        events = roomOrTimeout(true);
      }
      return flushAfter(events);
    } catch (IOException | RuntimeException | Error broken) {
      drop(broken);
      return false;
    }
  }

  /** Returns whether a task has to be started to send the rest. */
  private boolean sendOrEnqueue(ByteBuffer view) throws IOException {
    try {
      if (!flushing && writeThrough(view)) {
        return false;
      }
      enqueue(view);
      return !flushing;
    } catch (IOException | RuntimeException | Error broken) {
      // This is marked under the lock, or another thread's chunk could follow a gap.
      markClosed(broken);
      throw broken;
    }
  }

  /** Returns the events of the next wait for room. */
  private List<Event> roomOrTimeout(boolean restartIdle) {
    if (restartIdle || idle == null) {
      idle = new IdleTimer(parking.scheduling(), parking.timeouts());
    }
    room = transport.writable();
    Event changed = parking.timeouts().nextChange();
    Duration expiry = idle.expiry();
    return expiry == null ? List.of(room, changed) : List.of(room, changed, Event.deadline(expiry));
  }

  private boolean flushAfter(List<Event> events) {
    try {
      parking.scheduling().repeat(events, this::advance);
      return true;
    } catch (RejectedExecutionException refused) {
      closeEarly("The scheduler refused the task that empties the outbox.", refused);
      return false;
    } catch (RuntimeException | Error broken) {
      drop(broken);
      return false;
    }
  }

  private boolean writeThrough(ByteBuffer view) throws IOException {
    while (view.hasRemaining()) {
      if (transport.write(view) == 0) {
        return false;
      }
    }
    return transport.flush();
  }

  private void enqueue(ByteBuffer view) throws TooLongException {
    if (pending + view.remaining() > capacity) {
      throw new TooLongException("The peer fell more than " + capacity + " bytes behind.");
    }
    if (view.hasRemaining()) {
      waiting.add(view);
      pending += view.remaining();
      queued += view.remaining();
    } else if (!flushing) {
      // The transport holds bytes back. Behind waiting bytes, this would count those as written.
      queued++;
    }
  }

  /** One run of the task that empties the queue. It returns what to wait for next, if anything. */
  private List<Event> advance(List<Event> fired) {
    try {
      Linger lingering;
      synchronized (lock) {
        if (state == State.CLOSED) {
          return List.of();
        }
        if (linger == null) {
          boolean peerIsActive = writeSome() > 0 || room == null || fired.contains(room);
          boolean flushed = flush();
          if (flushed || (progress != null && transport.flush())) {
            writtenOut = queued - pending - (flushed || state == State.OPEN ? 0 : 1);
            signalProgress();
          }
          if (!flushed) {
            if (!peerIsActive && idle != null && idle.hasExpired()) {
              throw new SocketTimeoutException("The peer took nothing for its idle timeout.");
            }
            return roomOrTimeout(peerIsActive);
          }
          room = null;
          if (state == State.OPEN) {
            flushing = false;
            return List.of();
          }
          state = State.SENT;
          linger = new Linger(parking, Event.filled(closed));
        }
        lingering = linger;
      }
      List<Event> next = lingering.discardInput(fired);
      if (next.isEmpty()) {
        close(null);
      }
      return next;
    } catch (IOException | RuntimeException | Error broken) {
      drop(broken);
      return List.of();
    }
  }

  /** Returns whether everything has gone out. */
  private boolean flush() throws IOException {
    if (waiting.isEmpty() && state == State.FINISHING) {
      state = State.ENDING;
      transport.shutdownOutput();
    }
    return waiting.isEmpty() && transport.flush();
  }

  private long writeSome() throws IOException {
    if (waiting.isEmpty()) {
      return 0;
    }
    ByteBuffer[] batch = waiting.stream().limit(MAX_GATHERED_BUFFERS).toArray(ByteBuffer[]::new);
    long written = transport.write(batch, 0, batch.length);
    pending -= written;
    while (!waiting.isEmpty() && !waiting.element().hasRemaining()) {
      waiting.remove();
    }
    return written;
  }

  /**
   * Refuses further offers, ends the stream once all that waits has gone out, and then closes the
   * connection. So that no reset costs the peer the last bytes, input is discarded from the end of
   * the stream on, and the close waits for the peer's own: for 30 s at most, and for 5 s of
   * silence. A reader waits with it, and then fails. A stop of the scheduler closes at once.
   */
  public void finish() {
    boolean wasFlushing;
    synchronized (lock) {
      if (state != State.OPEN) {
        return;
      }
      state = State.FINISHING;
      queued++;
      wasFlushing = flushing;
      flushing = true;
    }
    if (!wasFlushing) {
      List<Event> next = advance(List.of());
      if (next.isEmpty() || !flushAfter(next)) {
        return;
      }
    }
    parking.scheduling().onStopBefore(closed, () -> closeEarly("The scheduler stopped.", null));
  }

  /**
   * Parks until all that was offered before this call has gone to the operating system; after
   * {@link #finish}, the end of the stream too. Like a write, it needs a computation, a ranked
   * thread, a Threaded task or a {@code blocking} section if it has to wait.
   *
   * @throws IOException if the peer was dropped, or the connection is closed before then
   */
  public void awaitWritten() throws IOException {
    long goal;
    synchronized (lock) {
      goal = queued;
    }
    for (Event next = progressTowards(goal); next != null; next = progressTowards(goal)) {
      parking.budget().await(next);
    }
  }

  /** Returns what to wait for, or null once the {@code goal} is written out. */
  private @Nullable Event progressTowards(long goal) throws IOException {
    synchronized (lock) {
      if (failure != null) {
        throw new IOException("The peer was dropped: " + failure.getMessage(), failure);
      }
      if (writtenOut >= goal) {
        return null;
      }
      if (state == State.CLOSED) {
        throw new ClosedChannelException();
      }
      progress = progress != null ? progress : IVar.on(Runnable::run);
      return Event.filled(progress);
    }
  }

  private void signalProgress() {
    IVar<Boolean> awaited = progress;
    progress = null;
    if (awaited != null) {
      awaited.fill(true); // This runs no user code.
    }
  }

  /**
   * Tells how far behind the peer is, apart from what the operating system holds for it.
   *
   * @return how many bytes wait here
   */
  public int pending() {
    synchronized (lock) {
      return (int) pending;
    }
  }

  /**
   * Tells why the peer was dropped: a {@link TooLongException} at the capacity, a {@link
   * SocketTimeoutException} if it was idle, or else the failure of a write.
   *
   * @return the reason, or nothing if it was not dropped
   */
  public Optional<IOException> failure() {
    synchronized (lock) {
      return Optional.ofNullable(failure);
    }
  }

  /** Lets go of everything, because the connection is being closed. */
  void abandon() {
    markClosed(null);
  }

  private void markClosed(@Nullable Throwable reason) {
    synchronized (lock) {
      if (state != State.CLOSED) {
        state = State.CLOSED;
        waiting.clear();
        pending = 0;
        failure =
            reason == null || reason instanceof IOException
                ? (IOException) reason
                : new IOException("The transport failed.", reason);
        closed.fill(true); // This runs no user code.
        signalProgress();
      }
    }
  }

  /** This counts as a drop only if some of the stream has not gone out. */
  private void closeEarly(String why, @Nullable Throwable cause) {
    synchronized (lock) {
      markClosed(state == State.SENT ? null : new IOException(why, cause));
    }
    close(null);
  }

  /** An Error goes on to the caller, but the outbox must not stay open with nobody to empty it. */
  private void drop(Throwable reason) {
    close(reason);
    if (reason instanceof Error error) {
      throw error;
    }
  }

  private void close(@Nullable Throwable reason) {
    markClosed(reason);
    try {
      parking.close();
    } catch (IOException second) {
      synchronized (lock) {
        failure = failure == null ? second : failure;
      }
    }
  }
}
