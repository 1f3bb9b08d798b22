package duppy.api.internal.queue;

import duppy.api.Snapshot;
import duppy.api.internal.platform.Platform;
import duppy.api.internal.support.FullHeap;
import duppy.api.internal.support.Housekeeping;
import duppy.api.internal.support.Nanos;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;

/** Measures, by rank, how long a sample of the jobs wait from ready or due until they start. */
public final class LatenessSampler implements Housekeeping {
  private static final long WINDOW_NANOS = 60 * Nanos.SECOND;

  // A stamp is a time whose low bits are replaced: 1 + the log of how many jobs it stands for.
  private static final long WEIGHT_BITS = 15;

  private final Platform platform;
  private final Partitions partitions;
  private final boolean enabled;
  private volatile Map<Integer, Histogram> current = new ConcurrentHashMap<>();
  private volatile Map<Integer, Histogram> previous = Map.of();
  private final Function<Integer, Histogram> histogramOf = this::histogramOf;
  private long resetAtNanos;
  private long rotateAtNanos = WINDOW_NANOS;

  public LatenessSampler(Platform platform, Partitions partitions, boolean enabled) {
    this.platform = platform;
    this.partitions = partitions;
    this.enabled = enabled;
  }

  /** Returns the {@code readyStamp} of a job that is due then, or now if that is negative. */
  public long stamp(PriorityLevel level, long dueNanos, int random) {
    int halvings = enabled ? level.sampleRate.draw(random) : SampleRate.SKIP;
    boolean sampled = halvings != SampleRate.SKIP;
    if (!sampled && level.band == null) {
      return 0;
    }
    long readyAt = dueNanos < 0 ? platform.nowNanos() : dueNanos;
    return rounded(readyAt) | (sampled ? halvings + 1 : 0);
  }

  /** Every job of a band has a stamp, whether it is a sample or not. */
  public static boolean isSample(Job job) {
    return (job.readyStamp & WEIGHT_BITS) != 0;
  }

  public static long readyNanos(Job job) {
    return rounded(job.readyStamp);
  }

  public static long rounded(long nanos) {
    return nanos & ~WEIGHT_BITS;
  }

  public void record(Job job) {
    long waited = rounded(platform.nowNanos()) - readyNanos(job);
    long weight = 1L << ((job.readyStamp & WEIGHT_BITS) - 1);
    record(job.level.rank, Math.max(0, waited), weight);
  }

  public void record(int rank, long waitedNanos, long weight) {
    Histogram histogram = enabled ? FullHeap.make(histogramOf, rank) : null;
    if (histogram != null) {
      histogram.record(waitedNanos, weight);
    }
  }

  /** With no lambda, which a full heap could break for every later job. */
  private Histogram histogramOf(int rank) {
    Map<Integer, Histogram> window = current;
    Histogram known = window.get(rank);
    if (known != null) {
      return known;
    }
    Histogram made = new Histogram();
    return Objects.requireNonNullElse(window.putIfAbsent(rank, made), made);
  }

  /** Forgets old floods and old samples. */
  @Override
  public void keep(long nowNanos) {
    if (enabled && nowNanos >= resetAtNanos) {
      resetAtNanos = nowNanos + Nanos.SECOND;
      for (Partition partition : partitions.all()) {
        partition.levels().forEach(level -> level.sampleRate.reset());
      }
    }
    if (nowNanos >= rotateAtNanos) {
      rotateAtNanos = nowNanos + WINDOW_NANOS;
      previous = current;
      current = new ConcurrentHashMap<>();
    }
  }

  public SortedMap<Integer, Snapshot.Lateness> byRank() {
    List<Map<Integer, Histogram>> windows = List.of(previous, current);
    SortedMap<Integer, Snapshot.Lateness> summaries = new TreeMap<>();
    for (int rank = 0; rank < PriorityLevel.RANKS; rank++) {
      int key = rank;
      List<Histogram> parts =
          windows.stream()
              .flatMap(window -> Stream.ofNullable(window.get(key)))
              .distinct()
              .toList();
      if (!parts.isEmpty()) {
        summaries.put(rank, Histogram.summarize(parts));
      }
    }
    return Collections.unmodifiableSortedMap(summaries);
  }
}
