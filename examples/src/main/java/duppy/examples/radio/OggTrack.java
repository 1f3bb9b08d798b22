package duppy.examples.radio;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The header packets of one logical stream in Ogg: when they are over, and the title in them. */
final class OggTrack {
  private static final int MAX_COMMENT_BYTES = 4096;
  private static final byte VORBIS_FRAMING_BIT = 1;

  /** One signature begins the first packet, and another the comments. */
  private enum Codec {
    VORBIS("\1vorbis", "\3vorbis", 3),
    OPUS("OpusHead", "OpusTags", 2),
    OTHER("", "", Integer.MAX_VALUE);

    final String signature;
    final String commentSignature;
    final int headerPackets;

    Codec(String signature, String commentSignature, int headerPackets) {
      this.signature = signature;
      this.commentSignature = commentSignature;
      this.headerPackets = headerPackets;
    }
  }

  private final Codec codec;
  private final OggPage first;
  private final List<ByteBuffer> laterBodies = new ArrayList<>();
  private int packets;
  private int commentBytes;

  OggTrack(OggPage first) {
    this.first = first;
    String packet = ISO_8859_1.decode(first.body()).toString();
    codec =
        packet.startsWith(Codec.VORBIS.signature)
            ? Codec.VORBIS
            : packet.startsWith(Codec.OPUS.signature) ? Codec.OPUS : Codec.OTHER;
  }

  /** Other codecs' packets are not counted, but no codec gives its headers a positive granule. */
  boolean isHeader(OggPage page) {
    return codec == Codec.OTHER ? page.granule() <= 0 : !hasAllHeaders();
  }

  void addHeader(OggPage page) {
    if (!page.beginsStream()) {
      laterBodies.add(page.body());
      commentBytes += packets == 1 ? page.firstPacketBytes() : 0;
    }
    packets += page.packetsEnded();
  }

  boolean hasAllHeaders() {
    return packets >= codec.headerPackets;
  }

  /** Returns the header packets, with {@code title} as the only comment. */
  List<ByteBuffer> headersWith(String title) {
    byte[] signature = codec.commentSignature.getBytes(ISO_8859_1);
    byte[] field = ("TITLE=" + title).getBytes(UTF_8);
    ByteBuffer comments =
        ByteBuffer.allocate(signature.length + 3 * Integer.BYTES + field.length + 1);
    comments.order(LITTLE_ENDIAN).put(signature).putInt(0); // No vendor.
    comments.putInt(1).putInt(field.length).put(field);
    if (codec == Codec.OPUS) {
      return List.of(first.body(), comments.flip());
    }
    ByteBuffer codebooks = laterPackets().position(commentBytes).slice();
    return List.of(first.body(), comments.put(VORBIS_FRAMING_BIT).flip(), codebooks);
  }

  private ByteBuffer laterPackets() {
    ByteBuffer all = ByteBuffer.allocate(laterBodies.stream().mapToInt(ByteBuffer::limit).sum());
    laterBodies.forEach(body -> all.put(body.duplicate()));
    return all.flip();
  }

  /** Reads as many comments as are whole. Players can do without the rest, so it is no error. */
  String title() {
    ByteBuffer list = laterPackets().limit(commentBytes).order(LITTLE_ENDIAN);
    list.position(Math.min(codec.commentSignature.length(), list.limit()));
    nextField(list); // The vendor.
    Map<String, String> comments = new HashMap<>();
    for (int left = nextInt(list); left > 0 && list.hasRemaining(); left--) {
      String[] comment = nextField(list).split("=", 2);
      String name = comment[0].toLowerCase(Locale.ROOT);
      if (comment.length == 2 && (name.equals("artist") || name.equals("title"))) {
        comments.putIfAbsent(name, comment[1]);
      }
    }
    return Title.join(comments.getOrDefault("artist", ""), comments.getOrDefault("title", ""));
  }

  private static String nextField(ByteBuffer list) {
    int length = nextInt(list);
    if (length < 0 || length > list.remaining()) {
      list.position(list.limit());
      return "";
    }
    byte[] start = new byte[Math.min(length, MAX_COMMENT_BYTES)];
    list.get(list.position(), start).position(list.position() + length);
    return new String(start, UTF_8);
  }

  private static int nextInt(ByteBuffer list) {
    return list.remaining() < Integer.BYTES ? -1 : list.getInt();
  }
}
