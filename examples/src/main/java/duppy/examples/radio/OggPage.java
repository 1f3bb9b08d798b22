package duppy.examples.radio;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** One page of an Ogg stream, as RFC 3533 lays it out. */
final class OggPage {
  /** The capture pattern and the version. */
  static final String SIGNATURE = "OggS\0";

  private static final int FLAGS = 5;
  private static final int GRANULE = 6;
  private static final int SERIAL = 14;
  private static final int SEQUENCE = 18;
  private static final int CHECKSUM = 22;
  private static final int SEGMENTS = 26;
  private static final int LACING = 27;

  private static final int CONTINUES = 1;
  private static final int BEGINS = 2;
  private static final int ENDS = 4;

  /** The most bytes in a segment, and the most segments in a page. A shorter one ends a packet. */
  private static final int FULL = 255;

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

  /** Lays a header packet out on pages of its own, which are still to be {@link #numbered}. */
  static List<OggPage> ofHeader(ByteBuffer packet, boolean first) {
    List<OggPage> pages = new ArrayList<>();
    for (int at = 0; at <= packet.limit(); at += FULL * FULL) {
      int size = Math.min(packet.limit() - at, FULL * FULL);
      int segments = Math.min(size / FULL + 1, FULL);
      int flags = at > 0 ? CONTINUES : first ? BEGINS : 0;
      OggPage page = blank(flags, size < FULL * FULL ? 0 : -1, segments, size);
      for (int i = 0; i < segments; i++) {
        page.bytes.put(LACING + i, (byte) Math.min(size - i * FULL, FULL));
      }
      page.bytes.put(LACING + segments, packet, at, size);
      pages.add(page);
    }
    return pages;
  }

  private static OggPage blank(int flags, long granule, int segments, int size) {
    OggPage page = new OggPage(new byte[LACING + segments + size]);
    page.bytes.put(0, SIGNATURE.getBytes(US_ASCII)).put(FLAGS, (byte) flags);
    page.bytes.putLong(GRANULE, granule).put(SEGMENTS, (byte) segments);
    return page;
  }

  /** Returns an empty page that ends the logical stream after this one. */
  OggPage ending() {
    return blank(ENDS, granule(), 0, 0).numbered(serial(), sequence() + 1);
  }

  OggPage numbered(int serial, int sequence) {
    OggPage copy = new OggPage(bytes.array().clone());
    copy.bytes.putInt(SERIAL, serial).putInt(SEQUENCE, sequence).putInt(CHECKSUM, copy.checksum());
    return copy;
  }

  boolean isIntact() {
    return checksum() == bytes.getInt(CHECKSUM);
  }

  private int checksum() {
    int crc = 0;
    for (int i = 0; i < bytes.limit(); i++) {
      int next = i >= CHECKSUM && i < SEGMENTS ? 0 : unsigned(i);
      crc = (crc << 8) ^ CRC[(crc >>> 24) ^ next];
    }
    return crc;
  }

  private static int crcOfByte(int value) {
    int crc = value << 24;
    for (int bit = 0; bit < 8; bit++) {
      crc = crc < 0 ? (crc << 1) ^ 0x04c11db7 : crc << 1;
    }
    return crc;
  }

  boolean continuesPacket() {
    return (unsigned(FLAGS) & CONTINUES) != 0;
  }

  boolean beginsStream() {
    return (unsigned(FLAGS) & BEGINS) != 0;
  }

  long granule() {
    return bytes.getLong(GRANULE);
  }

  int serial() {
    return bytes.getInt(SERIAL);
  }

  int sequence() {
    return bytes.getInt(SEQUENCE);
  }

  int packetsEnded() {
    return (int) IntStream.range(LACING, bodyStart()).filter(i -> unsigned(i) < FULL).count();
  }

  /** Returns how much of the body belongs to the first packet in it. */
  int firstPacketBytes() {
    int length = 0;
    for (int i = LACING; i < bodyStart() && length == (i - LACING) * FULL; i++) {
      length += unsigned(i);
    }
    return length;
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
