package duppy.examples.radio;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.stream.IntStream;

/** One page of an Ogg stream, as RFC 3533 lays it out. */
final class OggPage {
  /** The capture pattern and the version. */
  static final String SIGNATURE = "OggS\0";

  private static final int FLAGS = 5;
  private static final int GRANULE = 6;
  private static final int SERIAL = 14;
  private static final int CHECKSUM = 22;
  private static final int SEGMENTS = 26;
  private static final int LACING = 27;

  /** The JDK's CRC32 takes bits in the other order. */
  private static final int[] CRC = IntStream.range(0, 256).map(OggPage::crcOfByte).toArray();

  private final ByteBuffer bytes;

  OggPage(byte[] bytes) {
    this.bytes = ByteBuffer.wrap(bytes).order(LITTLE_ENDIAN);
  }

  /** Returns the length of the page that is next, or 0 if there is none or it is cut short. */
  static int length(Lookahead stream) throws IOException {
    if (!stream.matches(0, SIGNATURE) || !stream.has(LACING + Math.max(stream.peek(SEGMENTS), 0))) {
      return 0;
    }
    int length = LACING + stream.peek(SEGMENTS);
    for (int i = 0; i < stream.peek(SEGMENTS); i++) {
      length += stream.peek(LACING + i);
    }
    return stream.has(length) ? length : 0;
  }

  boolean isIntact() {
    int crc = 0;
    for (int i = 0; i < bytes.limit(); i++) {
      int next = i >= CHECKSUM && i < SEGMENTS ? 0 : unsigned(i);
      crc = (crc << 8) ^ CRC[(crc >>> 24) ^ next];
    }
    return crc == bytes.getInt(CHECKSUM);
  }

  private static int crcOfByte(int value) {
    int crc = value << 24;
    for (int bit = 0; bit < 8; bit++) {
      crc = crc < 0 ? (crc << 1) ^ 0x04c11db7 : crc << 1;
    }
    return crc;
  }

  boolean continuesPacket() {
    return (unsigned(FLAGS) & 1) != 0;
  }

  boolean beginsStream() {
    return (unsigned(FLAGS) & 2) != 0;
  }

  long granule() {
    return bytes.getLong(GRANULE);
  }

  int serial() {
    return bytes.getInt(SERIAL);
  }

  int packetsEnded() {
    return (int) IntStream.range(LACING, bodyStart()).filter(i -> unsigned(i) < 255).count();
  }

  ByteBuffer whole() {
    return bytes.duplicate();
  }

  ByteBuffer body() {
    return whole().position(bodyStart()).slice();
  }

  private int bodyStart() {
    return LACING + unsigned(SEGMENTS);
  }

  private int unsigned(int index) {
    return Byte.toUnsignedInt(bytes.get(index));
  }
}
