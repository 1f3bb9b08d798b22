package duppy.benchmarks.tasks;

import duppy.benchmarks.harness.Case;
import duppy.benchmarks.harness.Contender;
import duppy.benchmarks.harness.Jmh;
import duppy.benchmarks.harness.Metric;
import duppy.benchmarks.harness.Row;
import duppy.benchmarks.harness.Sizes;
import duppy.benchmarks.harness.Target;
import duppy.benchmarks.harness.Workload;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** What it costs to submit and run a task that does nothing. */
public final class TaskRows {
  private static final String OUTSIDE = "outside";
  private static final String CHAINS = "chains";
  private static final String UNSAMPLED = "unsampled";
  private static final List<PoolKind> UNRANKED_PEERS =
      List.of(
          PoolKind.NETTY_NIO,
          PoolKind.NETTY_EPOLL,
          PoolKind.FORK_JOIN,
          PoolKind.THREAD_POOL,
          PoolKind.SCHEDULED_POOL,
          PoolKind.VIRTUAL_THREADS);

  private TaskRows() {}

  public static Row immediate(Sizes sizes) {
    return new Row("immediate", everyShape(sizes, PoolKind.IMMEDIATE, UNRANKED_PEERS, 0.9));
  }

  public static Row ranked(Sizes sizes) {
    return new Row(
        "ranked", everyShape(sizes, PoolKind.DIRECT, List.of(PoolKind.PRIORITY_POOL), 4));
  }

  public static Row threaded(Sizes sizes) {
    return new Row("threaded", List.of(handOff(sizes, OUTSIDE), handOff(sizes, CHAINS)));
  }

  /** On one worker and with empty tasks, where sampling has the least else to hide behind. */
  public static Row monitoring(Sizes sizes) {
    return new Row(
        "monitoring",
        List.of(
            sampling(sizes, "Immediate chains", PoolKind.IMMEDIATE, PoolKind.UNSAMPLED_IMMEDIATE),
            sampling(sizes, "Direct chains", PoolKind.DIRECT, PoolKind.UNSAMPLED_DIRECT)));
  }

  private static List<Case> everyShape(
      Sizes sizes, PoolKind duppy, List<PoolKind> peers, double rate) {
    String[] names = peers.stream().map(Contender::nameOf).toArray(String[]::new);
    List<Case> cases = new ArrayList<>();
    for (String shape : List.of(OUTSIDE, CHAINS)) {
      for (int threads : List.of(1, 2)) {
        List<Contender> contenders = new ArrayList<>();
        contenders.add(new Contender(Contender.DUPPY, jmh(sizes, shape, duppy, threads)));
        contenders.addAll(Contender.each(peers, peer -> jmh(sizes, shape, peer, threads)));
        cases.add(
            Case.brief(
                shape + ", " + Case.workers(threads),
                contenders,
                Target.rate(Metric.TIME, rate, names)));
      }
    }
    return cases;
  }

  private static Case handOff(Sizes sizes, String shape) {
    String peer = Contender.nameOf(PoolKind.THREAD_POOL);
    return Case.brief(
        shape + ", 64 threads",
        List.of(
            new Contender(Contender.DUPPY, jmh(sizes, shape, PoolKind.THREADED, 2)),
            new Contender(peer, jmh(sizes, shape, PoolKind.THREAD_POOL, 64))),
        Target.rate(Metric.TIME, 1, peer));
  }

  private static Case sampling(Sizes sizes, String name, PoolKind sampled, PoolKind unsampled) {
    return Case.of(
        name,
        600,
        800,
        List.of(
            new Contender(Contender.DUPPY, jmh(sizes, CHAINS, sampled, 1)),
            new Contender(UNSAMPLED, jmh(sizes, CHAINS, unsampled, 1))),
        Target.ratio(Metric.TIME, 1.03, UNSAMPLED));
  }

  private static Workload jmh(Sizes sizes, String shape, PoolKind pool, int threads) {
    int tasks = TaskJmh.CHAINS * sizes.pick(4_000, 10);
    return new Jmh(TaskJmh.class, shape, tasks, Map.of("pool", pool, "threads", threads));
  }
}
