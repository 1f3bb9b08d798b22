package duppy.examples.radio;

import java.nio.ByteBuffer;
import java.util.List;

/**
 * A place where a decoder can start.
 *
 * @param offset from the stream's first byte
 * @param headers what the decoder needs first
 * @param gap how many bytes just before it are not sound, and so stay out of a burst
 */
record JoinPoint(long offset, List<ByteBuffer> headers, long gap) {
  JoinPoint(long offset) {
    this(offset, List.of(), 0);
  }
}
