package duppy.examples.radio;

import java.nio.ByteBuffer;
import java.util.List;

/**
 * The recent bytes of one stream, between one writer and one sender. Every listener is offered the
 * same slices of it, so a byte is stored once however many wait for it.
 */
final class Ring {
  /** How far behind the sender a listener may fall. */
  static final int MAX_BACKLOG = 512 * 1024;

  /** How far ahead of the sender the writer may get. */
  static final int MAX_UNSENT = 128 * 1024;

  /** With both limits kept, no byte is overwritten while an outbox still holds it. */
  private static final int SIZE = MAX_BACKLOG + MAX_UNSENT;

  private final ByteBuffer bytes = ByteBuffer.allocateDirect(SIZE);
  private volatile long written;
  private volatile long sent;

  int unsent() {
    return (int) (written - sent);
  }

  int room() {
    return MAX_UNSENT - unsent();
  }

  /** Takes as much of {@code source} as there is room for. */
  void write(ByteBuffer source) {
    long end = written;
    for (ByteBuffer slice : slices(end, Math.min(source.remaining(), room()))) {
      int length = slice.remaining();
      slice.put(0, source, source.position(), length);
      source.position(source.position() + length);
      end += length;
    }
    written = end;
  }

  /** Returns the next {@code length} unsent bytes, in two pieces where the ring wraps. */
  List<ByteBuffer> peek(int length) {
    return slices(sent, length);
  }

  void markSent(int length) {
    long end = sent + length;
    sent = end;
  }

  private List<ByteBuffer> slices(long from, int length) {
    int start = (int) (from % SIZE);
    int untilWrap = SIZE - start;
    return length <= untilWrap
        ? List.of(bytes.slice(start, length))
        : List.of(bytes.slice(start, untilWrap), bytes.slice(0, length - untilWrap));
  }
}
