package duppy.examples.radio;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** Frames, tags and pages with true headers around noise. They share no code with the parsers. */
final class Samples {
  /** Each MPEG version and layer, with and without padding. */
  private static final List<List<Frame>> MP3 =
      List.of(
          List.of(new Frame("fffb90", 417), new Frame("fffb92", 418), new Frame("fffbe4", 960)),
          List.of(new Frame("fffa18", 144), new Frame("fffae8", 1440)),
          List.of(new Frame("fff380", 208), new Frame("fff314", 24), new Frame("fff3e2", 523)),
          List.of(new Frame("ffe318", 72), new Frame("ffe342", 209)),
          List.of(new Frame("fffda4", 576), new Frame("fffde2", 1254)),
          List.of(new Frame("fff584", 384), new Frame("fff518", 72)),
          List.of(new Frame("ffffc4", 384), new Frame("ffff12", 36)),
          List.of(new Frame("fff7e4", 512), new Frame("fff718", 96)));

  static final int MP3_KINDS = MP3.size();

  private record Frame(String header, int length) {}

  private final Random random;

  Samples(long seed) {
    random = new Random(seed);
  }

  byte[] noise(int length) {
    byte[] noise = new byte[length];
    random.nextBytes(noise);
    return noise;
  }

  /** Frames of one version and layer, whose bit rate varies. */
  List<byte[]> mp3(int kind, int count) {
    List<Frame> choices = MP3.get(kind);
    return Stream.generate(() -> choices.get(random.nextInt(choices.size())))
        .limit(count)
        .map(frame -> join(HexFormat.of().parseHex(frame.header), noise(frame.length - 3)))
        .toList();
  }

  List<byte[]> adts(int count) {
    return Stream.generate(() -> adtsFrame(8 + random.nextInt(random.nextInt(9) == 0 ? 8184 : 500)))
        .limit(count)
        .toList();
  }

  private byte[] adtsFrame(int length) {
    long header = 0xfff15080001ffc00L | ((long) length << 21);
    return join(
        Arrays.copyOf(ByteBuffer.allocate(8).putLong(header).array(), 7), noise(length - 7));
  }

  /** A tag whose content looks like sound, as a picture's may. */
  byte[] id3(int size) {
    byte[] header = {'I', 'D', '3', 4, 0, 0, 0, 0, 0, 0};
    for (int i = 0; i < 4; i++) {
      header[9 - i] = (byte) ((size >> (7 * i)) & 127);
    }
    return join(header, Arrays.copyOf(join(mp3(0, 5)), size));
  }

  /** One link of an Ogg chain. Some of its packets span two pages. */
  record Link(List<byte[]> headers, List<byte[]> audio) {
    byte[] bytes() {
      return join(join(headers), join(audio));
    }
  }

  Link ogg(boolean opus, int serial, int pages, String... comments) {
    List<byte[]> headers = new ArrayList<>();
    byte[] identity = join(latin(opus ? "OpusHead" : "\1vorbis"), noise(20));
    headers.add(page(serial, 2, 0, identity, true));
    byte[] tags = join(latin(opus ? "OpusTags" : "\3vorbis"), commentList(comments));
    int full = 255 * 254;
    for (int at = 0; at <= tags.length; at += full) {
      boolean last = at + full > tags.length;
      byte[] part = Arrays.copyOfRange(tags, at, Math.min(at + full, tags.length));
      headers.add(page(serial, at > 0 ? 1 : 0, last ? 0 : -1, part, last));
    }
    if (!opus) {
      headers.add(page(serial, 0, 0, join(latin("\5vorbis"), noise(3_000)), true));
    }
    List<byte[]> audio = new ArrayList<>();
    boolean continued = false;
    for (int i = 0; i < pages; i++) {
      boolean spans = !continued && i < pages - 1 && random.nextInt(4) == 0;
      byte[] body = noise(spans ? 510 : random.nextInt(4_000));
      audio.add(page(serial, continued ? 1 : 0, spans ? -1 : 960L * i, body, !spans));
      continued = spans;
    }
    return new Link(headers, audio);
  }

  private static byte[] commentList(String... comments) {
    List<byte[]> parts = new ArrayList<>(List.of(int32(4), latin("test"), int32(comments.length)));
    for (String comment : comments) {
      parts.add(int32(comment.getBytes(UTF_8).length));
      parts.add(comment.getBytes(UTF_8));
    }
    return join(parts);
  }

  private static byte[] int32(int value) {
    return ByteBuffer.allocate(4).order(LITTLE_ENDIAN).putInt(value).array();
  }

  static byte[] page(int serial, int flags, long granule, byte[] body, boolean endsPacket) {
    int segments = body.length / 255 + (endsPacket ? 1 : 0);
    ByteBuffer page = ByteBuffer.allocate(27 + segments + body.length).order(LITTLE_ENDIAN);
    page.put(latin("OggS\0")).put((byte) flags).putLong(granule).putInt(serial).putLong(0);
    page.put((byte) segments);
    for (int i = 0; i < segments; i++) {
      page.put((byte) Math.min(255, body.length - 255 * i));
    }
    int checksum = 0;
    for (byte next : page.put(body).array()) {
      checksum ^= next << 24;
      for (int bit = 0; bit < 8; bit++) {
        checksum = (checksum << 1) ^ ((checksum >> 31) & 0x04c11db7);
      }
    }
    return page.putInt(22, checksum).array();
  }

  /** Returns a copy in which a few runs of bytes are overwritten, lost, or added. */
  byte[] damage(byte[] bytes) {
    byte[] damaged = bytes;
    for (int faults = 1 + random.nextInt(4); faults > 0; faults--) {
      int from = random.nextInt(1 + damaged.length);
      int run = 1 + random.nextInt(random.nextBoolean() ? 2 : 300);
      int kind = random.nextInt(3);
      int to = kind == 0 ? from : Math.min(from + run, damaged.length);
      damaged =
          join(
              Arrays.copyOf(damaged, from),
              noise(kind == 1 ? 0 : run),
              Arrays.copyOfRange(damaged, to, damaged.length));
    }
    return damaged;
  }

  /** Mixes noise with {@code words}, which take a parser further than noise would. */
  byte[] jumble(String... words) {
    return join(
        Stream.generate(() -> random.nextInt(words.length + 1))
            .limit(random.nextInt(random.nextBoolean() ? 10 : 600))
            .map(i -> i < words.length ? latin(words[i]) : noise(random.nextInt(4)))
            .toList());
  }

  static byte[] bytesOf(List<ByteBuffer> buffers) {
    ByteBuffer all = ByteBuffer.allocate(buffers.stream().mapToInt(ByteBuffer::remaining).sum());
    buffers.forEach(buffer -> all.put(buffer.duplicate()));
    return all.array();
  }

  static byte[] latin(String text) {
    return text.getBytes(ISO_8859_1);
  }

  static byte[] join(byte[]... parts) {
    return join(List.of(parts));
  }

  static byte[] join(List<byte[]> parts) {
    ByteArrayOutputStream all = new ByteArrayOutputStream();
    parts.forEach(all::writeBytes);
    return all.toByteArray();
  }
}
