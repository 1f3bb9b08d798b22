package duppy.examples.radio;

import java.io.IOException;

/** The frame header of AAC in a stream. */
final class Adts {
  private static final int HEADER_BYTES = 7;
  private static final int SAMPLE_RATES = 13;

  private Adts() {}

  /** Returns the length of the frame that is {@code at} bytes ahead, or 0 if there is none. */
  static int frameLength(Lookahead stream, int at) throws IOException {
    // Twelve ones, and the layer that MP3 leaves unused.
    if (stream.peek(at) != 0xff
        || (stream.peek(at + 1) & 0xf6) != 0xf0
        || !stream.has(at + HEADER_BYTES)) {
      return 0;
    }
    int sampleRate = (stream.peek(at + 2) >> 2) & 15;
    int length =
        ((stream.peek(at + 3) & 3) << 11) | (stream.peek(at + 4) << 3) | (stream.peek(at + 5) >> 5);
    return sampleRate < SAMPLE_RATES && length >= HEADER_BYTES ? length : 0;
  }
}
