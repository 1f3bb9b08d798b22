package duppy.examples.radio;

import static duppy.examples.radio.Format.Kind.FRAMES;
import static duppy.examples.radio.Samples.join;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Compares the MP3 and ADTS frames that are found with those that a stream was built from. */
class FramesModelTest {
  @Property(seed = "1")
  void everyFrameIsMarkedAndNothingInATagOrAGap(@ForAll boolean aac, @ForAll long seed)
      throws IOException {
    Random random = new Random(seed);
    Samples samples = new Samples(seed);
    ByteArrayOutputStream stream = new ByteArrayOutputStream();
    List<JoinPoint> expected = new ArrayList<>();
    for (int files = 1 + random.nextInt(4); files > 0; files--) {
      byte[] gap =
          switch (random.nextInt(3)) {
            case 0 -> samples.id3(random.nextInt(20_000));
            case 1 -> new byte[random.nextInt(5_000)];
            default -> new byte[0];
          };
      stream.writeBytes(gap);
      int skipped = gap.length;
      for (byte[] frame : frames(samples, aac, random, 3 + random.nextInt(30))) {
        expected.add(new JoinPoint(stream.size(), List.of(), skipped));
        stream.writeBytes(frame);
        skipped = 0;
      }
    }

    Parsed parsed = Parsed.of(stream.toByteArray(), FRAMES, seed);

    assertThat(parsed.complaint).isEmpty();
    assertThat(parsed.bytes()).isEqualTo(ByteBuffer.wrap(stream.toByteArray()));
    // What precedes the first point is in no burst, whatever its gap says.
    assertThat(parsed.points.getFirst().offset()).isEqualTo(expected.getFirst().offset());
    assertThat(parsed.points.stream().skip(1).toList())
        .isEqualTo(expected.subList(1, expected.size()));
  }

  @Property(seed = "1")
  void framesAreFoundAgainAfterDamage(@ForAll boolean aac, @ForAll long seed) throws IOException {
    Random random = new Random(seed);
    Samples samples = new Samples(seed);
    byte[] intact = join(frames(samples, aac, random, 3));
    byte[] damaged = samples.damage(join(frames(samples, aac, random, 20)));
    // A false header may claim 8 KiB of what follows it.
    byte[] filler = new byte[8 * 1024];
    byte[] after = join(frames(samples, aac, random, 3));
    byte[] stream = join(intact, damaged, filler, after);

    Parsed parsed = Parsed.of(stream, FRAMES, seed);

    assertThat(parsed.complaint).isEmpty();
    assertThat(parsed.bytes()).isEqualTo(ByteBuffer.wrap(stream));
    assertThat(parsed.points.get(parsed.points.size() - 3).offset())
        .isEqualTo(stream.length - after.length);
  }

  @Property(seed = "1")
  void anyBytesAreRelayedAsTheyAreOrRefused(@ForAll Format.Kind kind, @ForAll long seed)
      throws IOException {
    Samples samples = new Samples(seed);
    byte[] stream = samples.jumble("ÿ", "ÿû", "ÿñP", "ÿã\030", "ID3\4\0\0\0\0", "ID3", "\0");

    Parsed parsed = Parsed.of(stream, kind, seed);

    if (parsed.complaint.isEmpty() && kind != Format.Kind.OGG) {
      assertThat(parsed.bytes()).isEqualTo(ByteBuffer.wrap(stream));
    }
  }

  private static List<byte[]> frames(Samples samples, boolean aac, Random random, int count) {
    return aac ? samples.adts(count) : samples.mp3(random.nextInt(Samples.MP3_KINDS), count);
  }
}
