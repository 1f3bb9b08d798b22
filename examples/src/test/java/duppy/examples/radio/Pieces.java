package duppy.examples.radio;

import duppy.api.Event;
import duppy.io.nio.Transport;
import java.nio.ByteBuffer;
import java.util.Random;
import java.util.function.IntSupplier;

/** Bytes that arrive in pieces. The next piece is always ready, so a reader never parks. */
final class Pieces implements Transport {
  private static final int[] LARGEST = {1, 3, 30, 1_500, 70_000};

  private final ByteBuffer bytes;
  private final IntSupplier sizes;

  private Pieces(byte[] bytes, IntSupplier sizes) {
    this.bytes = ByteBuffer.wrap(bytes);
    this.sizes = sizes;
  }

  static Pieces whole(byte[] bytes) {
    return new Pieces(bytes, () -> bytes.length);
  }

  static Pieces random(byte[] bytes, long seed) {
    Random random = new Random(seed);
    int largest = LARGEST[random.nextInt(LARGEST.length)];
    return new Pieces(bytes, () -> 1 + random.nextInt(largest));
  }

  @Override
  public int read(ByteBuffer target) {
    if (!bytes.hasRemaining()) {
      return -1;
    }
    int count = Math.min(sizes.getAsInt(), Math.min(bytes.remaining(), target.remaining()));
    target.put(bytes.array(), bytes.position(), count);
    bytes.position(bytes.position() + count);
    return count;
  }

  @Override
  public int write(ByteBuffer source) {
    throw new UnsupportedOperationException();
  }

  @Override
  public Event readable() {
    throw new UnsupportedOperationException();
  }

  @Override
  public Event writable() {
    throw new UnsupportedOperationException();
  }

  @Override
  public void shutdownOutput() {}

  @Override
  public void close() {}
}
