package duppy.io.nio;

import duppy.api.Event;
import duppy.api.ivar.IVar;
import duppy.io.nio.internal.flow.Linger;
import duppy.io.nio.internal.flow.Link;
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

  private final Link link;
  private final Transport transport;
  private final int capacity;

  // The lock guards the rest. Tasks are added, and the transport is closed, outside it.
  private final Object lock = new Object();
  private final Queue<ByteBuffer> waiting = new ArrayDeque<>(0);
  private State state = State.OPEN;
  private long pending;
  private @Nullable IOException failure;

  /** Whether a task is waiting for room, in which case it alone writes. */
  private boolean flushing;

  /** From a finish until the state is SENT or CLOSED, the cell that is to tell of that. */
  private @Nullable IVar<Boolean> settled;

  Outbox(Link link, int capacity) {
    if (capacity < 1) {
      throw new IllegalArgumentException(
          "An outbox's capacity must be 1 byte or more, not " + capacity + ".");
    }
    this.link = link;
    this.transport = link.transport();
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
        room = link.orIdle(transport.writable());
      }
      return flushAfter(room);
    } catch (IOException | RuntimeException broken) {
      close(broken);
      return false;
    }
  }

  private boolean flushAfter(List<Event> room) {
    try {
      link.scheduling().repeat(room, fired -> flush(link.isOnlyIdle(fired)));
      return true;
    } catch (RejectedExecutionException refused) {
      close(new IOException("The scheduler refused the task that empties the outbox.", refused));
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
  private List<Event> flush(boolean idled) {
    try {
      synchronized (lock) {
        if (state == State.CLOSED) {
          return List.of();
        }
        boolean progressed = writeSome() > 0;
        if (waiting.isEmpty() && state == State.FINISHING) {
          state = State.ENDING;
          link.refuseReads();
          transport.shutdownOutput();
        }
        if (!waiting.isEmpty() || !transport.flush()) {
          if (idled && !progressed) {
            throw new SocketTimeoutException("The peer took nothing for its idle timeout.");
          }
          return link.orIdle(transport.writable());
        }
        flushing = false;
        if (state == State.OPEN) {
          return List.of();
        }
        state = State.SENT;
      }
      settle();
    } catch (IOException | RuntimeException broken) {
      close(broken);
    }
    return List.of();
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
   * connection. From the end of the stream on, reads fail and input is discarded. So that no reset
   * costs the peer the last bytes, the close waits for the peer's own: for 30 s at most, and for 5
   * s of silence. A stop of the scheduler closes it at once.
   */
  public void finish() {
    IVar<Boolean> sentOrClosed = IVar.on(Runnable::run);
    boolean wasFlushing;
    synchronized (lock) {
      if (state != State.OPEN) {
        return;
      }
      state = State.FINISHING;
      settled = sentOrClosed;
      wasFlushing = flushing;
      flushing = true;
    }
    List<Event> room = wasFlushing ? List.of() : flush(false);
    if (room.isEmpty() || flushAfter(room)) {
      closeAfter(sentOrClosed);
    }
  }

  /** A stop drops a task unseen, but fails a computation's result even before its first slice. */
  private void closeAfter(IVar<Boolean> sentOrClosed) {
    try {
      link.scheduling()
          .spawn(() -> linger(sentOrClosed))
          .addCallback(_ -> close(null), this::closeEarly);
    } catch (RejectedExecutionException refused) {
      closeEarly(refused);
    }
  }

  private boolean linger(IVar<Boolean> sentOrClosed) {
    link.scheduling().scheduler().await(Event.filled(sentOrClosed));
    if (isSent()) {
      Linger.run(link);
    }
    return true;
  }

  private void closeEarly(Throwable cause) {
    close(isSent() ? null : new IOException("The scheduler stopped or refused the outbox.", cause));
  }

  private boolean isSent() {
    synchronized (lock) {
      return state == State.SENT;
    }
  }

  private void settle() {
    IVar<Boolean> cell;
    synchronized (lock) {
      cell = settled;
      settled = null;
    }
    if (cell != null) {
      cell.fill(true);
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
    settle();
  }

  private void markClosed(@Nullable IOException reason) {
    synchronized (lock) {
      if (state != State.CLOSED) {
        state = State.CLOSED;
        failure = reason;
        waiting.clear();
        pending = 0;
      }
    }
  }

  private void close(@Nullable Exception reason) {
    markClosed(
        reason instanceof RuntimeException
            ? new IOException("The transport failed.", reason)
            : (IOException) reason);
    settle();
    try {
      transport.close();
    } catch (IOException second) {
      synchronized (lock) {
        failure = failure == null ? second : failure;
      }
    }
  }
}
