package duppy.examples.radio;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.Consumer;

/** Lets a parser look at the bytes ahead. It parks for them, so no parser sees where pieces end. */
final class Lookahead {
  private static final int READ_BYTES = 16 * 1024;

  /** Reads at least one byte, or returns -1 at the end. */
  interface Input {
    int read(ByteBuffer target) throws IOException;
  }

  private final Input input;
  private Consumer<ByteBuffer> tap = _ -> {};
  private long position;
  private boolean ended;

  // The bytes ahead are those from start up to end.
  private byte[] bytes = new byte[READ_BYTES];
  private int start;
  private int end;

  Lookahead(Input input) {
    this.input = input;
  }

  /** Gives {@code tap} every byte from here on as soon as it has come, before it is parsed. */
  void tap(Consumer<ByteBuffer> tap) {
    this.tap = tap;
    tap.accept(ByteBuffer.wrap(bytes, start, end - start));
  }

  /** Returns how many bytes have been skipped. */
  long position() {
    return position;
  }

  /** Returns false if the stream ends within {@code count} bytes. */
  boolean has(int count) throws IOException {
    while (end - start < count && !ended) {
      fill();
    }
    return end - start >= count;
  }

  /** Returns the byte that is {@code index} ahead, from 0 to 255, or -1 past the end. */
  int peek(int index) throws IOException {
    return has(index + 1) ? Byte.toUnsignedInt(bytes[start + index]) : -1;
  }

  /** Compares bytes with characters, and waits for no more bytes once one differs. */
  boolean matches(int index, String signature) throws IOException {
    for (int i = 0; i < signature.length(); i++) {
      if (peek(index + i) != signature.charAt(i)) {
        return false;
      }
    }
    return true;
  }

  /** Copies the next {@code count} bytes, which {@link #has} has found. */
  byte[] copy(int count) {
    return Arrays.copyOfRange(bytes, start, start + count);
  }

  /** Moves on by {@code count} bytes, or to the end. */
  void skip(int count) throws IOException {
    for (int left = count; left > 0 && has(1); ) {
      int step = Math.min(left, end - start);
      start += step;
      position += step;
      left -= step;
    }
  }

  private void fill() throws IOException {
    if (end == bytes.length || start == end) {
      int size = end - start;
      byte[] target = size > bytes.length / 2 ? new byte[2 * bytes.length] : bytes;
      System.arraycopy(bytes, start, target, 0, size);
      bytes = target;
      start = 0;
      end = size;
    }
    int count = input.read(ByteBuffer.wrap(bytes, end, Math.min(READ_BYTES, bytes.length - end)));
    ended = count < 0;
    if (!ended) {
      tap.accept(ByteBuffer.wrap(bytes, end, count));
      end += count;
    }
  }
}
