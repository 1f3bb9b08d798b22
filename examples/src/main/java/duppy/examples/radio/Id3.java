package duppy.examples.radio;

import java.io.IOException;

/** The ID3v2 tag at the front of a file. A picture in it may hold bytes that look like frames. */
final class Id3 {
  private static final int HEADER_BYTES = 10;
  private static final int HAS_FOOTER = 0x10;

  /** A size beyond this is taken for damage, which could otherwise hide hours of frames. */
  private static final int MAX_BYTES = 32 * 1024 * 1024;

  private Id3() {}

  /** Returns the length of the tag that is next, or 0 if there is none. */
  static int tagLength(Lookahead stream) throws IOException {
    if (!stream.matches(0, "ID3") || !stream.has(HEADER_BYTES) || stream.peek(3) > 4) {
      return 0;
    }
    int size = 0;
    for (int i = 6; i < HEADER_BYTES; i++) {
      if (stream.peek(i) > 127) {
        return 0;
      }
      size = (size << 7) | stream.peek(i);
    }
    int footer = (stream.peek(5) & HAS_FOOTER) == 0 ? 0 : HEADER_BYTES;
    return size > MAX_BYTES ? 0 : HEADER_BYTES + size + footer;
  }
}
