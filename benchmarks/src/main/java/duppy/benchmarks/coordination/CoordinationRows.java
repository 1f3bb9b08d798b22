package duppy.benchmarks.coordination;

import duppy.api.Priority;
import duppy.benchmarks.harness.Case;
import duppy.benchmarks.harness.Contender;
import duppy.benchmarks.harness.Jmh;
import duppy.benchmarks.harness.Metric;
import duppy.benchmarks.harness.Row;
import duppy.benchmarks.harness.Sizes;
import duppy.benchmarks.harness.Target;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** What channels, scopes and timeouts cost in computations of one Direct priority. */
public final class CoordinationRows {
  static final Priority PRIORITY = Priority.direct(10);
  static final Duration TIMEOUT = Duration.ofSeconds(60);

  private static final List<Integer> THREADS = List.of(1, 2);

  private CoordinationRows() {}

  public static Row channel(Sizes sizes) {
    List<Case> cases = new ArrayList<>();
    for (int capacity : List.of(0, 64)) {
      for (int senders : List.of(1, 8)) {
        THREADS.forEach(threads -> cases.add(passing(sizes, capacity, senders, threads)));
      }
    }
    return new Row("channel", cases);
  }

  private static Case passing(Sizes sizes, int capacity, int senders, int threads) {
    int messages = sizes.pick(80_000, 160);
    Map<String, Object> shape =
        Map.of("capacity", capacity, "senders", senders, "threads", threads);
    String peer = capacity == 0 ? "synchronous-queue" : "array-queue";
    return Case.brief(
        "capacity " + capacity + ", " + senders + " to 1, " + Case.workers(threads),
        List.of(
            new Contender(Contender.DUPPY, new Jmh(ChannelJmh.class, "channel", messages, shape)),
            new Contender(peer, new Jmh(ChannelJmh.class, "queue", messages, shape))),
        Target.rate(Metric.TIME, 1, peer));
  }

  public static Row scope(Sizes sizes) {
    List<Case> cases = new ArrayList<>();
    for (int forks : List.of(3, 1_000)) {
      THREADS.forEach(threads -> cases.add(forking(sizes, forks, threads)));
    }
    return new Row("scope", cases);
  }

  private static Case forking(Sizes sizes, int forks, int threads) {
    int total = sizes.pick(30_000, forks);
    Map<String, Object> shape = Map.of("forks", forks, "threads", threads);
    return Case.brief(
        forks + " forks, " + Case.workers(threads),
        List.of(
            new Contender(Contender.DUPPY, new Jmh(ScopeJmh.class, "scope", total, shape)),
            new Contender("invoke-all", new Jmh(ScopeJmh.class, "invokeAll", total, shape))),
        Target.rate(Metric.TIME, 1, "invoke-all"));
  }

  public static Row timeout(Sizes sizes) {
    int timeouts = sizes.pick(100_000, 100);
    return new Row(
        "timeout",
        List.of(
            Case.brief(
                "does not fire",
                List.of(
                    new Contender(
                        Contender.DUPPY,
                        new Jmh(TimeoutJmh.class, "withTimeout", timeouts, Map.of())),
                    new Contender("timer", new Jmh(TimeoutJmh.class, "timer", timeouts, Map.of()))),
                Target.ratio(Metric.TIME, 1.5, "timer")),
            Case.brief(
                "heap kept over 10 million",
                List.of(
                    new Contender(
                        Contender.DUPPY, new TimeoutHeapWorkload(sizes.pick(10_000_000, 1_000)))),
                Target.limit(Metric.BYTES, 0.1))));
  }
}
