package duppy.api.internal.queue;

import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.Snapshot;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

/** Compares the histogram with a sorted list of every wait that its samples stand for. */
class HistogramModelTest {
  @Property(seed = "1")
  void percentilesAreAtMostAnEighthTooHigh(
      @ForAll long seed, @ForAll @IntRange(min = 1, max = 500) int samples) {
    Random random = new Random(seed);
    List<Histogram> parts = List.of(new Histogram(), new Histogram());
    List<Long> waits = new ArrayList<>();
    for (int i = 0; i < samples; i++) {
      long nanos = random.nextLong(1L << random.nextInt(62));
      int weight = 1 << random.nextInt(4);
      parts.get(random.nextInt(2)).record(nanos, weight);
      waits.addAll(Collections.nCopies(weight, nanos));
    }
    Collections.sort(waits);
    long p50 = waits.get((int) Math.ceil(waits.size() * 0.50) - 1);
    long p99 = waits.get((int) Math.ceil(waits.size() * 0.99) - 1);

    Snapshot.Lateness summary = Histogram.summarize(parts);

    assertThat(summary.samples()).isEqualTo(samples);
    assertThat(summary.p50().toNanos()).isBetween(p50, p50 + p50 / 8);
    assertThat(summary.p99().toNanos()).isBetween(p99, p99 + p99 / 8);
    assertThat(summary.max().toNanos()).isEqualTo(waits.getLast());
  }
}
