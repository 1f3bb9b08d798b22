package duppy.micrometer;

import duppy.api.Execution;
import duppy.api.Snapshot;
import io.micrometer.core.instrument.Tags;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** The ranks that share a set of meters, both ends included. */
record RankRange(int from, int to, Tags name) {
  private static final int LAST_RANK = 63;

  RankRange(int from, int to) {
    this(from, to, Tags.empty());
  }

  /**
   * Returns the band of a rank. If it is in none, that is the rank and the next, where its costly
   * flows run, unless the next is in a band or among the {@code named}.
   */
  static RankRange around(
      int rank, Collection<Integer> named, List<Snapshot.BandCount> bands, Tags name) {
    int next = rank + 1;
    boolean isNextFree =
        next <= LAST_RANK
            && !named.contains(next)
            && bands.stream().noneMatch(band -> band.from() == next);
    return bands.stream()
        .map(band -> new RankRange(band.from(), band.to(), name))
        .filter(range -> range.includes(rank))
        .findAny()
        .orElseGet(() -> new RankRange(rank, isNextFree ? next : rank, name));
  }

  /** Returns the bands and the gaps around them, so that each rank is in exactly one. */
  static List<RankRange> covering(List<Snapshot.BandCount> bands) {
    List<RankRange> ranges = new ArrayList<>();
    int next = 0;
    for (Snapshot.BandCount band : bands) {
      ranges.add(new RankRange(next, band.from() - 1));
      ranges.add(new RankRange(band.from(), band.to()));
      next = band.to() + 1;
    }
    ranges.add(new RankRange(next, LAST_RANK));
    ranges.removeIf(range -> range.from > range.to);
    return ranges;
  }

  Tags tags() {
    return name.and("ranks", from == to ? "" + from : from + "-" + to);
  }

  long sum(Snapshot snapshot, Execution execution, ToLongFunction<Snapshot.Count> state) {
    return snapshot.counts().stream()
        .filter(count -> count.execution() == execution && includes(count.rank()))
        .mapToLong(state)
        .sum();
  }

  /** Percentiles cannot be added up, so this is the figure of the rank that fares worst. */
  long worstNanos(Snapshot snapshot, Function<Snapshot.Lateness, Duration> figure) {
    return snapshot.lateness().entrySet().stream()
        .filter(rank -> includes(rank.getKey()))
        .mapToLong(rank -> figure.apply(rank.getValue()).toNanos())
        .max()
        .orElse(0);
  }

  /** A band has one count. A gap has one for each of its ranks that has a gate. */
  Stream<Snapshot.GateCount> gates(Snapshot snapshot) {
    return snapshot.gates().stream().filter(gate -> includes(gate.from()));
  }

  private boolean includes(int rank) {
    return rank >= from && rank <= to;
  }
}
