package duppy.examples.radio;

import static duppy.examples.radio.Format.Kind.OGG;
import static duppy.examples.radio.Samples.bytesOf;
import static duppy.examples.radio.Samples.join;
import static duppy.examples.radio.Samples.latin;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import duppy.examples.radio.Samples.Link;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Compares the pages, headers and titles that are found with those a stream was built from. */
class OggModelTest {
  @Property(seed = "1")
  void eachPageThatBeginsAPacketIsMarkedWithItsLinksHeaders(@ForAll long seed) throws IOException {
    Random random = new Random(seed);
    Samples samples = new Samples(seed);
    ByteArrayOutputStream stream = new ByteArrayOutputStream();
    Map<Long, ByteBuffer> expected = new LinkedHashMap<>();
    List<String> titles = new ArrayList<>();
    for (int links = 1 + random.nextInt(4); links > 0; links--) {
      String picture = "PICTURE=" + "x".repeat(random.nextInt(10) == 0 ? 70_000 : 10);
      titles.add("é" + links);
      Link link =
          samples.ogg(
              random.nextBoolean(),
              random.nextInt(2),
              1 + random.nextInt(12),
              picture,
              "Title=" + titles.getLast());
      if (join(link.audio()).length >= Ogg.ENOUGH_TO_PLAY) {
        expected.clear();
      }
      byte[] headers = join(link.headers());
      stream.writeBytes(headers);
      for (byte[] page : link.audio()) {
        if (page[5] == 0) {
          expected.put((long) stream.size(), ByteBuffer.wrap(headers));
        }
        stream.writeBytes(page);
      }
    }

    Parsed parsed = Parsed.of(stream.toByteArray(), OGG, seed);

    assertThat(parsed.complaint).isEmpty();
    assertThat(parsed.bytes()).isEqualTo(ByteBuffer.wrap(stream.toByteArray()));
    assertThat(parsed.titles).isEqualTo(titles);
    assertThat(parsed.points.stream().map(JoinPoint::offset))
        .containsExactlyElementsOf(expected.keySet());
    for (JoinPoint point : parsed.points) {
      assertThat(ByteBuffer.wrap(bytesOf(point.headers()))).isEqualTo(expected.get(point.offset()));
    }
  }

  @Property(seed = "1")
  void aRequestedTitleBeginsALinkWithTheSameCodecAndAllTheSound(
      @ForAll boolean opus, @ForAll long seed) throws IOException {
    Random random = new Random(seed);
    Samples samples = new Samples(seed);
    String picture =
        "PICTURE=" + "x".repeat(random.nextInt(random.nextInt(10) > 0 ? 300 : 140_000));
    Link link = samples.ogg(opus, 1, 25, picture, "TITLE=Old");
    byte[] next = samples.ogg(opus, 9, 1, "TITLE=Next").bytes();
    // Some of these lengths fill a segment exactly, and some overfill a page.
    String filler = "y".repeat(random.nextInt(300) + (random.nextInt(10) > 0 ? 0 : 64_850));

    Parsed parsed = Parsed.of(join(link.bytes(), next), OGG, seed, "Old", "é", filler);

    assertThat(parsed.titles).hasSize(4).startsWith("Old", "é").endsWith("Next");
    assertThat(parsed.relayed.toByteArray()).endsWith(next);
    assertThat(Parsed.of(parsed.relayed.toByteArray(), OGG, seed).bytes())
        .as("what has a right checksum")
        .isEqualTo(parsed.bytes());
    List<List<String>> links = packetsByLink(parsed.relayed.toByteArray());
    List<String> sent = packetsByLink(link.bytes()).getFirst();
    int headers = opus ? 2 : 3;
    List<String> sound = new ArrayList<>();
    for (List<String> packets : links.subList(0, 3)) {
      assertThat(packets.getFirst()).isEqualTo(sent.getFirst());
      assertThat(packets.subList(2, headers)).isEqualTo(sent.subList(2, headers));
      sound.addAll(packets.subList(headers, packets.size()));
    }
    assertThat(sound).isEqualTo(sent.subList(headers, sent.size()));
    assertThat(links.get(2).get(1)).endsWith("TITLE=" + filler + (opus ? "" : "\1"));
  }

  /** A plain reader, which checks that the pages of a link share a serial number. */
  private static List<List<String>> packetsByLink(byte[] stream) {
    String text = new String(stream, ISO_8859_1);
    List<List<String>> links = new ArrayList<>();
    StringBuilder packet = new StringBuilder();
    String serial = "";
    for (int page = 0, at = 0; page < text.length(); page = at) {
      boolean begins = (text.charAt(page + 5) & 2) != 0;
      assertThat(text.startsWith(serial, page + 14) && page > 0).isNotEqualTo(begins);
      serial = text.substring(page + 14, page + 18);
      if (begins) {
        links.add(new ArrayList<>());
      }
      at = page + 27 + text.charAt(page + 26);
      for (char size : text.substring(page + 27, at).toCharArray()) {
        packet.append(text, at, at + size);
        at += size;
        if (size < 255) {
          links.getLast().add(packet.toString());
          packet.setLength(0);
        }
      }
    }
    return links;
  }

  @Property(seed = "1")
  void aDamagedPageIsLeftOutAndNoOther(@ForAll boolean opus, @ForAll long seed) throws IOException {
    Random random = new Random(seed);
    Samples samples = new Samples(seed);
    Link link = samples.ogg(opus, 1, 12);
    List<byte[]> sent = new ArrayList<>(link.headers());
    List<byte[]> intact = new ArrayList<>(link.headers());
    for (byte[] page : link.audio()) {
      if (random.nextInt(5) == 0) {
        byte[] flipped = page.clone();
        // Half of the flips hit the header.
        int at = random.nextInt(random.nextBoolean() ? 28 : page.length);
        flipped[at] ^= (byte) (1 + random.nextInt(255));
        sent.add(random.nextBoolean() ? flipped : samples.damage(flipped));
      } else {
        sent.add(page);
        intact.add(page);
      }
    }

    Parsed parsed = Parsed.of(join(sent), OGG, seed);

    assertThat(parsed.complaint).isEmpty();
    assertThat(parsed.bytes()).isEqualTo(ByteBuffer.wrap(join(intact)));
  }

  /** The checksums are right, so the nonsense gets as far as the links and the comments. */
  @Property(seed = "1")
  void anyPagesAreRelayedAsTheyAreOrRefused(@ForAll long seed) throws IOException {
    Random random = new Random(seed);
    Samples samples = new Samples(seed);
    List<String> starts = List.of("\1vorbis", "\3vorbis", "OpusHead", "OpusTags", "");
    List<byte[]> pages = new ArrayList<>();
    for (int i = 0; i < 30; i++) {
      byte[] body =
          join(
              latin(starts.get(random.nextInt(starts.size()))),
              samples.jumble("\0\0\0\0", "\7\0\0\0", "ÿÿÿÿ", "ÿÿÿ\177", "title=x", "OggS\0"));
      int flags = i == 0 ? 2 : random.nextInt(random.nextBoolean() ? 2 : 8);
      int serial = random.nextInt(30) == 0 ? 1 : 0;
      pages.add(Samples.page(serial, flags, random.nextInt(3) - 1, body, true));
    }
    byte[] stream = join(pages);

    Parsed parsed = Parsed.of(stream, OGG, seed);
    Parsed retitled = Parsed.of(stream, OGG, seed, "One", "Two");

    int length = parsed.complaint.isEmpty() ? stream.length : parsed.relayed.size();
    assertThat(parsed.bytes()).isEqualTo(ByteBuffer.wrap(stream, 0, length));
    assertThat(retitled.relayed.size()).isGreaterThanOrEqualTo(length);
  }

  @Property(seed = "1")
  void damageAnywhereEndsInAComplaintAtWorst(@ForAll boolean opus, @ForAll long seed)
      throws IOException {
    Samples samples = new Samples(seed);
    byte[] chain = join(samples.ogg(opus, 1, 2).bytes(), samples.ogg(!opus, 2, 2).bytes());

    Parsed parsed = Parsed.of(samples.damage(chain), OGG, seed);

    assertThat(parsed.relayed.size()).isLessThanOrEqualTo(chain.length);
  }
}
