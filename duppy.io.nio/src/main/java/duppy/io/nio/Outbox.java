package duppy.io.nio;

import duppy.api.Event;
import duppy.api.ivar.IVar;
import duppy.io.nio.internal.stream.Linger;
import duppy.io.nio.internal.stream.ParkingTransport;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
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

  /** There is one from SENT on. */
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
    ByteBuffer view = chunk.duplicate();
    try {
      List<Event> room;
      synchronized (lock) {
        if (state != State.OPEN) {
          return false;
        }
        if (!flushing && writeThrough(view)) {
          return true;
        }
        enqueue(view);
        if (flushing) {
          return true;
        }
        flushing = true;
        room = parking.orIdle(transport.writable());
      }
      return flushAfter(room);
    } catch (IOException | RuntimeException broken) {
      close(broken);
      return false;
    }
  }

  private boolean flushAfter(List<Event> room) {
    try {
      parking.scheduling().repeat(room, this::step);
      return true;
    } catch (RejectedExecutionException refused) {
      closeEarly("The scheduler refused the task that empties the outbox.", refused);
      return false;
    }
  }

  private boolean writeThrough(ByteBuffer view) throws IOException {
    try {
      while (view.hasRemaining()) {
        if (transport.write(view) == 0) {
          return false;
        }
      }
      return transport.flush();
    } catch (IOException | RuntimeException broken) {
      // Marked under the lock, or another thread's chunk could follow half of this one.
      markClosed(broken);
      throw broken;
    }
  }

  private void enqueue(ByteBuffer view) throws TooLongException {
    if (pending + view.remaining() > capacity) {
      // Marked under the lock, or a smaller chunk could follow the one that was left out.
      TooLongException full =
          new TooLongException("The peer fell more than " + capacity + " bytes behind.");
      markClosed(full);
      throw full;
    }
    if (view.hasRemaining()) {
      waiting.add(view);
      pending += view.remaining();
    }
  }

  /** One step of the task that empties the queue. It returns what to wait for next, if anything. */
  private List<Event> step(List<Event> fired) {
    try {
      Linger lingering;
      synchronized (lock) {
        if (state == State.CLOSED) {
          return List.of();
        }
        if (linger == null) {
          if (!flush(!fired.isEmpty() && parking.isOnlyIdle(fired))) {
            return parking.orIdle(transport.writable());
          }
          if (state == State.OPEN) {
            flushing = false;
            return List.of();
          }
          state = State.SENT;
          linger = new Linger(parking, Event.filled(closed));
        }
        lingering = linger;
      }
      List<Event> next = lingering.step(fired);
      if (next.isEmpty()) {
        close(null);
      }
      return next;
    } catch (IOException | RuntimeException broken) {
      close(broken);
      return List.of();
    }
  }

  /** Returns whether everything has gone out. */
  private boolean flush(boolean idled) throws IOException {
    boolean progressed = writeSome() > 0;
    if (waiting.isEmpty() && state == State.FINISHING) {
      state = State.ENDING;
      transport.shutdownOutput();
    }
    if (waiting.isEmpty() && transport.flush()) {
      return true;
    }
    if (idled && !progressed) {
      throw new SocketTimeoutException("The peer took nothing for its idle timeout.");
    }
    return false;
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
      wasFlushing = flushing;
      flushing = true;
    }
    if (!wasFlushing) {
      List<Event> next = step(List.of());
      if (next.isEmpty() || !flushAfter(next)) {
        return;
      }
    }
    parking.scheduling().onStopBefore(closed, () -> closeEarly("The scheduler stopped.", null));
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
   * Tells why the peer was dropped: a {@parking TooLongException} at the capacity, a {@parking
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

  private void markClosed(@Nullable Exception reason) {
    synchronized (lock) {
      if (state != State.CLOSED) {
        state = State.CLOSED;
        failure =
            reason instanceof RuntimeException
                ? new IOException("The transport failed.", reason)
                : (IOException) reason;
        waiting.clear();
        pending = 0;
        closed.fill(true); // It only ends waits, which runs no user code.
      }
    }
  }

  /** It is a drop only if some of the stream is still here. */
  private void closeEarly(String why, @Nullable Throwable cause) {
    synchronized (lock) {
      markClosed(state == State.SENT ? null : new IOException(why, cause));
    }
    close(null);
  }

  private void close(@Nullable Exception reason) {
    markClosed(reason);
    try {
      transport.close();
    } catch (IOException second) {
      synchronized (lock) {
        failure = failure == null ? second : failure;
      }
    }
  }
}
