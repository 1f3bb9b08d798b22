package duppy.api.internal.monitor;

import duppy.api.Snapshot;
import duppy.api.internal.ready.Job;
import duppy.api.internal.ready.Lane;
import duppy.api.internal.ready.Lanes;
import duppy.api.internal.ready.Route;
import duppy.api.internal.support.Nanos;
import duppy.api.internal.thread.Host;
import duppy.api.internal.worker.Dispatcher;
import duppy.api.internal.worker.Worker;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Measures, by rank, how long a sample of the jobs wait from ready or due until they start. */
public final class LatenessSampler {
  private static final long WINDOW_NANOS = 60 * Nanos.SECOND;

  // A stamp is a time whose low bits are replaced: 1 + the log of how many jobs it stands for.
  private static final long WEIGHT_BITS = 15;

  private final Host host;
  private final Lanes lanes;
  private final boolean enabled;
  private volatile Map<Integer, Histogram> current = new ConcurrentHashMap<>();
  private volatile Map<Integer, Histogram> previous = Map.of();
  private long resetAtNanos;
  private long rotateAtNanos = WINDOW_NANOS;

  public LatenessSampler(Host host, Lanes lanes, boolean enabled) {
    this.host = host;
    this.lanes = lanes;
    this.enabled = enabled;
  }

  /**
   * Returns the {@code readyStamp} of a job that {@code caller}, or another thread, makes ready.
   */
  public long stamp(Route route, long dueNanos, @Nullable Worker caller) {
    if (!enabled) {
      return 0;
    }
    int lot = caller != null ? caller.drawLot() : ThreadLocalRandom.current().nextInt();
    int halvings = route.sampleRate.draw(lot);
    if (halvings == SampleRate.SKIP) {
      return 0;
    }
    long readyAt = dueNanos == Dispatcher.NOW ? host.nowNanos() : dueNanos;
    return (readyAt & ~WEIGHT_BITS) | (halvings + 1);
  }

  public void record(Job job, long nowNanos) {
    long waited = (nowNanos & ~WEIGHT_BITS) - (job.readyStamp & ~WEIGHT_BITS);
    long weight = 1L << ((job.readyStamp & WEIGHT_BITS) - 1);
    record(job.route.rank, Math.max(0, waited), weight);
  }

  public void record(int rank, long waitedNanos, long weight) {
    try {
      if (enabled) {
        current.computeIfAbsent(rank, _ -> new Histogram()).record(waitedNanos, weight);
      }
    } catch (OutOfMemoryError full) {
      // The job is in no queue now, so a throw would lose it. Lose the sample instead.
    }
  }

  /** Called by the event thread, to forget old floods and old samples. */
  public void age(long nowNanos) {
    if (enabled && nowNanos >= resetAtNanos) {
      resetAtNanos = nowNanos + Nanos.SECOND;
      for (Lane lane : lanes.all()) {
        lane.routes().forEach(route -> route.sampleRate.reset());
      }
    }
    if (nowNanos >= rotateAtNanos) {
      rotateAtNanos = nowNanos + WINDOW_NANOS;
      previous = current;
      current = new ConcurrentHashMap<>();
    }
  }

  SortedMap<Integer, Snapshot.Lateness> byRank() {
    List<Map<Integer, Histogram>> windows = List.of(previous, current);
    SortedMap<Integer, Snapshot.Lateness> summaries = new TreeMap<>();
    for (int rank = 0; rank < Route.RANKS; rank++) {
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
