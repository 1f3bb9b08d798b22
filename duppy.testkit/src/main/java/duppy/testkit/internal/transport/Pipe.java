package duppy.testkit.internal.transport;

import duppy.api.Event;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One direction of a connection in memory. Both share a lock, because they fail together. */
public final class Pipe {
  private record Piece(ByteBuffer bytes, Duration arrival) {}

  private final Object lock;
  private final Pipe opposite;
  private final Supplier<Duration> clock;
  private final BiConsumer<Duration, Runnable> timer;
  private final Deque<Piece> pieces = new ArrayDeque<>();
  private final Signal readable = new Signal();
  private final Signal writable = new Signal();

  private int[] sizes = {Integer.MAX_VALUE};
  private int nextSize;
  private Duration delay = Duration.ZERO;
  private int capacity = 64 * 1024;
  private long bytesUntilFailure = Long.MAX_VALUE;
  private @Nullable IOException plannedFailure;

  private long held;
  private @Nullable IOException failure;
  private boolean ended;
  private boolean readerClosed;

  public Pipe(Supplier<Duration> clock, BiConsumer<Duration, Runnable> timer) {
    this.lock = new Object();
    this.clock = clock;
    this.timer = timer;
    opposite = new Pipe(this);
  }

  private Pipe(Pipe opposite) {
    this.lock = opposite.lock;
    this.clock = opposite.clock;
    this.timer = opposite.timer;
    this.opposite = opposite;
  }

  public Pipe opposite() {
    return opposite;
  }

  public void cut(int[] pieceSizes) {
    change(() -> {
      sizes = pieceSizes;
      nextSize = 0;
    });
  }

  public void delay(Duration perPiece) {
    change(() -> delay = perPiece);
  }

  public void capacity(int bytes) {
    change(() -> capacity = bytes);
  }

  public void failAfter(long bytes, IOException cause) {
    change(() -> {
      bytesUntilFailure = bytes;
      plannedFailure = cause;
    });
  }

  public void closeReader() {
    change(() -> {
      readerClosed = true;
      pieces.clear();
    });
  }

  public void closeWriter() {
    change(() -> ended = true);
  }

  public void shutdown() throws IOException {
    synchronized (lock) {
      if (opposite.readerClosed) {
        throw new ClosedChannelException();
      }
      if (failure != null) {
        throw failure;
      }
      closeWriter();
    }
  }

  public int write(ByteBuffer source) throws IOException {
    synchronized (lock) {
      return put(source, Math.max(0, capacity - held));
    }
  }

  public void writeRegardless(ByteBuffer source) throws IOException {
    synchronized (lock) {
      put(source, Long.MAX_VALUE);
    }
  }

  public int read(ByteBuffer target) throws IOException {
    synchronized (lock) {
      if (readerClosed) {
        throw new ClosedChannelException();
      }
      if (pieces.isEmpty() && failure != null) {
        throw failure;
      }
      if (!hasArrivedBytes()) {
        return pieces.isEmpty() && ended ? -1 : 0;
      }
      ByteBuffer piece = pieces.getFirst().bytes;
      int count = move(piece, target, Math.min(piece.remaining(), target.remaining()));
      if (!piece.hasRemaining()) {
        pieces.removeFirst();
      }
      held -= count;
      settle();
      return count;
    }
  }

  public boolean hasArrivedBytes() {
    synchronized (lock) {
      return !pieces.isEmpty() && pieces.getFirst().arrival.compareTo(clock.get()) <= 0;
    }
  }

  public Event readable() {
    synchronized (lock) {
      return readable.event(canRead());
    }
  }

  public Event writable() {
    synchronized (lock) {
      return writable.event(canWrite());
    }
  }

  private int put(ByteBuffer source, long room) throws IOException {
    if (ended) {
      throw new ClosedChannelException();
    }
    if (failure != null) {
      throw failure;
    }
    if (readerClosed) {
      throw new IOException("The peer has closed the connection.");
    }
    int count = (int) Math.min(source.remaining(), Math.min(room, bytesUntilFailure));
    for (int left = count; left > 0; ) {
      left -= addPiece(source, Math.min(left, sizes[nextSize]));
      nextSize = Math.min(nextSize + 1, sizes.length - 1);
    }
    settle();
    return count;
  }

  private int addPiece(ByteBuffer source, int size) {
    Duration now = clock.get();
    Duration previous = pieces.isEmpty() ? now : pieces.getLast().arrival;
    Duration arrival = (previous.compareTo(now) > 0 ? previous : now).plus(delay);
    if (arrival.compareTo(now) > 0) {
      timer.accept(arrival.minus(now), () -> change(() -> {}));
    }
    ByteBuffer copy = ByteBuffer.allocate(size);
    move(source, copy, size);
    pieces.addLast(new Piece(copy.flip(), arrival));
    held += size;
    bytesUntilFailure -= size;
    return size;
  }

  private static int move(ByteBuffer source, ByteBuffer target, int count) {
    target.put(source.slice(source.position(), count));
    source.position(source.position() + count);
    return count;
  }

  private void change(Runnable change) {
    synchronized (lock) {
      change.run();
      settle();
    }
  }

  /** Fails if it is time to, and wakes only those who can go on: a wake-up restarts a timeout. */
  private void settle() {
    if (bytesUntilFailure == 0 && failure == null) {
      failure = plannedFailure;
      opposite.failure = plannedFailure;
      opposite.settle();
    }
    if (canRead()) {
      readable.raise();
    }
    if (canWrite()) {
      writable.raise();
    }
  }

  private boolean canRead() {
    return readerClosed || (pieces.isEmpty() ? ended || failure != null : hasArrivedBytes());
  }

  private boolean canWrite() {
    return held < capacity || ended || readerClosed || failure != null;
  }
}
