package duppy.benchmarks.radio;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLongArray;

/**
 * The stream of one round: MP3 frames of noise, sent in blocks. A block is as large as the unit in
 * which Icecast relays, so neither server has to hold any of it back.
 */
final class Programme {
  static final int BLOCK_BYTES = 1_400;

  /** The time of one block at 128 kbit/s. */
  static final Duration PERIOD = Duration.ofSeconds(BLOCK_BYTES * 8).dividedBy(128_000);

  /** The untimed blocks, at any of which a listener may come in. */
  static final int LEAD_IN = 3;

  /** MPEG 1, layer III, 128 kbit/s, 48 kHz. The radio ends an MP3 stream that has no frames. */
  private static final int FRAME_HEADER = 0xfffb9400;

  private static final int FRAME_BYTES = 384;

  final int blocks;
  private final byte[] bytes;
  private final AtomicLongArray sentNanos;

  Programme(Duration length) {
    blocks = LEAD_IN + (int) length.dividedBy(PERIOD) + 1;
    bytes = new byte[blocks * BLOCK_BYTES];
    sentNanos = new AtomicLongArray(blocks);
    new SplittableRandom(1).nextBytes(bytes);
    for (int at = 1; at + Integer.BYTES <= bytes.length; at += FRAME_BYTES) {
      ByteBuffer.wrap(bytes).putInt(at, FRAME_HEADER);
    }
    // A listener's first byte tells where it came in. None of these falls on a frame's header.
    for (int block = 0; block <= LEAD_IN; block++) {
      bytes[block * BLOCK_BYTES] = (byte) block;
    }
  }

  void send(int block, OutputStream source) throws IOException {
    sentNanos.set(block, System.nanoTime());
    source.write(bytes, block * BLOCK_BYTES, BLOCK_BYTES);
  }

  long nanosSinceSending(int block) {
    return System.nanoTime() - sentNanos.get(block);
  }

  int size() {
    return bytes.length;
  }

  boolean has(ByteBuffer heard, int offset) {
    return offset + heard.remaining() <= bytes.length
        && heard.equals(ByteBuffer.wrap(bytes, offset, heard.remaining()));
  }
}
