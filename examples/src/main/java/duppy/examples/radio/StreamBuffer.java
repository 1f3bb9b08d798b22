package duppy.examples.radio;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;

/**
 * The recent bytes of one stream: those not yet sent, and before them a burst for newcomers.
 *
 * <p>No byte is ever overwritten, so all listeners can be offered the same slices for as long as
 * they like. When the array is full, what is still needed moves to a new one. It is on the heap,
 * where the collector sees what an ended mount or a slow listener has let go of.
 */
final class StreamBuffer {
  /** How far ahead of the sender the writer may get. */
  static final int MAX_UNSENT = 128 * 1024;

  /** Icecast's 64 KiB, and more than enough to make up for the sound that waits in a batch. */
  static final int BURST = 80 * 1024;

  /** How far back a burst may go to find a join point. */
  static final int MAX_BURST = 256 * 1024;

  private final Deque<JoinPoint> points = new ArrayDeque<>();
  private ByteBuffer bytes = ByteBuffer.allocate(0);

  // Offsets in the stream, each at most the next. The array begins at base.
  private long base;
  private long kept;
  private long sent;
  private long written;

  synchronized int unsent() {
    return (int) (written - sent);
  }

  synchronized int capacity() {
    return bytes.capacity();
  }

  /** Takes as much of {@code source} as there is room for, and returns the stream's length. */
  synchronized long write(ByteBuffer source) {
    int length = Math.min(source.remaining(), MAX_UNSENT - unsent());
    if (length > bytes.remaining()) {
      ByteBuffer needed = slice(kept, written);
      bytes = ByteBuffer.allocate(2 * (needed.remaining() + length)).put(needed);
      base = kept;
    }
    bytes.put(source.slice(source.position(), length));
    source.position(source.position() + length);
    written += length;
    return written;
  }

  synchronized void mark(JoinPoint point) {
    if (point.offset() >= kept) {
      points.add(point);
      trim();
    }
  }

  synchronized void unmarkBefore(long offset) {
    points.removeIf(point -> point.offset() < offset);
  }

  /** Returns the unsent bytes, which from now on count as sent. */
  synchronized ByteBuffer take() {
    ByteBuffer unsent = slice(sent, written);
    sent = written;
    trim();
    return unsent;
  }

  /** Leaves first the latest point that gives a whole burst. */
  private void trim() {
    JoinPoint first = null;
    while (!points.isEmpty() && points.element().offset() <= sent - BURST) {
      first = points.remove();
    }
    if (first != null && first.offset() >= sent - MAX_BURST) {
      points.addFirst(first);
      kept = first.offset();
    } else {
      kept = Math.max(kept, sent - BURST);
    }
  }

  synchronized boolean hasBurst() {
    return sent == 0 || (!points.isEmpty() && points.element().offset() <= sent);
  }

  /**
   * Returns what brings a newcomer up to the next {@link #take}, unless it has nowhere to start.
   */
  synchronized Optional<List<ByteBuffer>> burst() {
    if (sent == 0 || !hasBurst()) {
      return sent == 0 ? Optional.of(List.of()) : Optional.empty();
    }
    List<ByteBuffer> burst = new ArrayList<>(points.element().headers());
    long from = points.element().offset();
    for (JoinPoint point : points) {
      if (point.gap() > 0 && point.offset() > from && point.offset() <= sent) {
        burst.add(slice(from, point.offset() - point.gap()));
        from = point.offset();
      }
    }
    burst.add(slice(from, sent));
    return Optional.of(burst);
  }

  private ByteBuffer slice(long from, long to) {
    return bytes.slice((int) (from - base), (int) (to - from));
  }
}
