package duppy.examples.radio;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** All that a parser made of a stream. */
final class Parsed implements Sink {
  final ByteArrayOutputStream relayed = new ByteArrayOutputStream();
  final List<JoinPoint> points = new ArrayList<>();
  final List<String> titles = new ArrayList<>();
  String complaint = "";

  private final Queue<String> requested;

  private Parsed(String... requested) {
    this.requested = new ArrayDeque<>(List.of(requested));
  }

  /** Parses {@code stream} whole and in random pieces, and checks that both give the same. */
  static Parsed of(byte[] stream, Format.Kind kind, long seed, String... requested)
      throws IOException {
    Parsed whole = of(Pieces.whole(stream), kind, requested);
    Parsed split = of(Pieces.random(stream, seed), kind, requested);
    assertThat(split.complaint).isEqualTo(whole.complaint);
    assertThat(split.points).isEqualTo(whole.points);
    assertThat(split.titles).isEqualTo(whole.titles);
    if (whole.complaint.isEmpty()) {
      assertThat(split.bytes()).isEqualTo(ByteBuffer.wrap(whole.relayed.toByteArray()));
    }
    return split;
  }

  private static Parsed of(Pieces pieces, Format.Kind kind, String... requested)
      throws IOException {
    Parsed parsed = new Parsed(requested);
    try {
      Parser.relay(new Lookahead(pieces::read), kind, parsed);
    } catch (ProtocolException malformed) {
      parsed.complaint = String.valueOf(malformed.getMessage());
    }
    return parsed;
  }

  ByteBuffer bytes() {
    return ByteBuffer.wrap(relayed.toByteArray());
  }

  @Override
  public void put(ByteBuffer sound) {
    relayed.writeBytes(Samples.bytesOf(List.of(sound)));
    sound.position(sound.limit());
  }

  @Override
  public void mark(JoinPoint point) {
    long previous = points.isEmpty() ? 0 : points.getLast().offset();
    assertThat(point.offset()).isBetween(previous, (long) relayed.size());
    assertThat(point.gap()).isBetween(0L, point.offset() - previous);
    points.add(point);
  }

  @Override
  public void unmarkBefore(long offset) {
    points.removeIf(point -> point.offset() < offset);
  }

  @Override
  public void setTitle(String title) {
    titles.add(title);
  }

  @Override
  public @Nullable String takeRequestedTitle() {
    return requested.poll();
  }
}
