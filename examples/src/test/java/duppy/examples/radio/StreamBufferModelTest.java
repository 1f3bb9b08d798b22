package duppy.examples.radio;

import static duppy.examples.radio.Samples.bytesOf;
import static duppy.examples.radio.StreamBuffer.BURST;
import static duppy.examples.radio.StreamBuffer.MAX_BURST;
import static duppy.examples.radio.StreamBuffer.MAX_UNSENT;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

/** Compares the buffer with an array that forgets nothing, across every move and every limit. */
class StreamBufferModelTest {
  private static final int MAX_STEPS = 60;
  private static final byte[] STREAM = new Samples(1).noise((MAX_STEPS + 2) * MAX_UNSENT);

  enum Action {
    WRITE,
    TAKE,
    WRITE_AND_TAKE,
    MARK,
    MARK_TOO_LATE,
    UNMARK
  }

  record Step(Action action, int size, long seed) {}

  @Provide
  Arbitrary<List<Step>> steps() {
    return Combinators.combine(
            Arbitraries.of(Action.class),
            Arbitraries.of(0, 1, 417, 16_384, BURST - 1, BURST, MAX_BURST - 2 * BURST, 200_000),
            Arbitraries.longs())
        .as(Step::new)
        .list()
        .ofMinSize(20)
        .ofMaxSize(MAX_STEPS);
  }

  @Property(seed = "1")
  void aBurstRunsFromAJoinPointToTheNextRound(@ForAll("steps") List<Step> steps) {
    Model model = new Model();
    for (Step step : steps) {
      switch (step.action) {
        case WRITE -> model.write(step.size);
        case TAKE -> model.take();
        case WRITE_AND_TAKE -> {
          model.write(step.size);
          model.take();
        }
        case MARK -> model.mark(new Random(step.seed));
        case MARK_TOO_LATE -> model.markTooLate();
        case UNMARK -> model.unmark(step.size);
      }
      model.check();
    }
    model.checkTaken();
  }

  private static final class Model {
    private final StreamBuffer buffer = new StreamBuffer();
    private final NavigableMap<Integer, JoinPoint> points = new TreeMap<>();
    private final List<ByteBuffer> taken = new ArrayList<>();
    private int written;
    private int sent;
    private int lastMark = -1;

    void write(int size) {
      ByteBuffer source = ByteBuffer.wrap(STREAM, written, size);
      written = Math.min(written + size, sent + MAX_UNSENT);
      assertThat(buffer.write(source)).isEqualTo(written);
      assertThat(source.position()).isEqualTo(written);
    }

    void take() {
      taken.add(buffer.take());
      assertThat(taken.getLast()).isEqualTo(range(sent, written));
      sent = written;
    }

    void mark(Random random) {
      int earliest = Math.max(lastMark + 1, sent - BURST);
      if (earliest <= written) {
        int offset = random.nextBoolean() ? written : random.nextInt(earliest, written + 1);
        int gap = random.nextBoolean() ? 0 : random.nextInt(offset - lastMark);
        JoinPoint point = new JoinPoint(offset, List.of(range(offset, offset + 9)), gap);
        buffer.mark(point);
        points.put(offset, point);
        lastMark = offset;
      }
    }

    void markTooLate() {
      if (lastMark + 1 < sent - MAX_BURST) {
        buffer.mark(new JoinPoint(++lastMark));
      }
    }

    void unmark(int back) {
      buffer.unmarkBefore(written - back);
      points.headMap(written - back).clear();
    }

    void check() {
      assertThat(buffer.unsent()).isEqualTo(written - sent);
      assertThat(buffer.capacity()).isLessThanOrEqualTo(2 * (MAX_BURST + MAX_UNSENT));
      assertThat(buffer.capacity()).isLessThanOrEqualTo(2 * written);
      Optional<ByteBuffer> expected = burst().map(Model::joined);
      assertThat(buffer.hasBurst()).isEqualTo(expected.isPresent());
      assertThat(buffer.burst().map(Model::joined)).isEqualTo(expected);
    }

    /** A slow listener still holds these. */
    void checkTaken() {
      assertThat(joined(taken)).isEqualTo(range(0, sent));
    }

    private Optional<List<ByteBuffer>> burst() {
      if (sent == 0) {
        return Optional.of(List.of());
      }
      NavigableMap<Integer, JoinPoint> usable = points.subMap(sent - MAX_BURST, true, sent, true);
      Map.Entry<Integer, JoinPoint> whole = usable.floorEntry(sent - BURST);
      return Optional.ofNullable(whole != null ? whole : usable.firstEntry())
          .map(
              first -> burstFrom(first.getValue(), usable.tailMap(first.getKey(), false).values()));
    }

    private List<ByteBuffer> burstFrom(JoinPoint first, Collection<JoinPoint> later) {
      List<ByteBuffer> burst = new ArrayList<>(first.headers());
      long from = first.offset();
      for (JoinPoint point : later) {
        burst.add(range(from, point.offset() - point.gap()));
        from = point.offset();
      }
      burst.add(range(from, sent));
      return burst;
    }

    private static ByteBuffer range(long from, long to) {
      return ByteBuffer.wrap(STREAM, (int) from, (int) (to - from));
    }

    private static ByteBuffer joined(List<ByteBuffer> pieces) {
      return ByteBuffer.wrap(bytesOf(pieces));
    }
  }
}
