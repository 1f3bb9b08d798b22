package duppy.examples.radio;

import java.io.IOException;

/** The frame header of MPEG 1, 2 and 2.5 audio, in layers I to III. */
final class Mp3 {
  private static final int MPEG_1 = 3;
  private static final int MPEG_2 = 2;
  private static final int RESERVED_VERSION = 1;
  private static final int[] MPEG_1_HERTZ = {44_100, 48_000, 32_000};

  // By layer, and then by the header's index. Index 0 is the free format.
  private static final int[][] MPEG_1_KILOBITS = {
    {0, 32, 64, 96, 128, 160, 192, 224, 256, 288, 320, 352, 384, 416, 448},
    {0, 32, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 384},
    {0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320}
  };
  private static final int[][] MPEG_2_KILOBITS = {
    {0, 32, 48, 56, 64, 80, 96, 112, 128, 144, 160, 176, 192, 224, 256},
    {0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160},
    {0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160}
  };

  private Mp3() {}

  /** Returns the length of the frame that is {@code at} bytes ahead, or 0 if there is none. */
  static int frameLength(Lookahead stream, int at) throws IOException {
    if (stream.peek(at) != 0xff || stream.peek(at + 1) < 0xe0 || !stream.has(at + 3)) {
      return 0;
    }
    int version = (stream.peek(at + 1) >> 3) & 3;
    int layer = 4 - ((stream.peek(at + 1) >> 1) & 3);
    int bitRate = stream.peek(at + 2) >> 4;
    int sampleRate = (stream.peek(at + 2) >> 2) & 3;
    int padding = (stream.peek(at + 2) >> 1) & 1;
    if (version == RESERVED_VERSION || layer == 4 || bitRate % 15 == 0 || sampleRate == 3) {
      return 0;
    }
    int bits = 1000 * (version == MPEG_1 ? MPEG_1_KILOBITS : MPEG_2_KILOBITS)[layer - 1][bitRate];
    int hertz = MPEG_1_HERTZ[sampleRate] / (version == MPEG_1 ? 1 : version == MPEG_2 ? 2 : 4);
    if (layer == 1) {
      return 4 * (12 * bits / hertz + padding);
    }
    int samples = layer == 3 && version != MPEG_1 ? 576 : 1152;
    return samples / 8 * bits / hertz + padding;
  }

  /** Tells whether a layer III frame is next whose header does not give its length. */
  static boolean isFreeFormat(Lookahead stream) throws IOException {
    return stream.peek(0) == 0xff && (stream.peek(1) & 0xe6) == 0xe2 && stream.peek(2) >> 4 == 0;
  }
}
