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

  private record Entry(String name, PoolKind pool) {
    static Entry peer(PoolKind pool) {
      return new Entry(Contender.nameOf(pool), pool);
    }
  }

  private TaskRows() {}

  public static Row execute(Sizes sizes) {
    return everyShape(
        "execute",
        sizes,
        List.of(
            new Entry(Contender.DUPPY, PoolKind.EXECUTE),
            new Entry("duppy-executor", PoolKind.EXECUTOR),
            Entry.peer(PoolKind.NETTY_NIO),
            Entry.peer(PoolKind.NETTY_EPOLL),
            Entry.peer(PoolKind.FORK_JOIN),
            Entry.peer(PoolKind.THREAD_POOL),
            Entry.peer(PoolKind.VIRTUAL_THREADS)),
        Target.rate(Metric.TIME, 0.9, "netty-nio", "netty-epoll"));
  }

  /** Each of these makes a handle for its task. The JDK's scheduled pool always does. */
  public static Row submit(Sizes sizes) {
    return everyShape(
        "submit",
        sizes,
        List.of(
            new Entry(Contender.DUPPY, PoolKind.IMMEDIATE),
            new Entry("netty-nio", PoolKind.NETTY_SUBMIT),
            Entry.peer(PoolKind.SCHEDULED_POOL)));
  }

  public static Row ranked(Sizes sizes) {
    return everyShape(
        "ranked",
        sizes,
        List.of(new Entry(Contender.DUPPY, PoolKind.DIRECT), Entry.peer(PoolKind.PRIORITY_POOL)),
        Target.rate(Metric.TIME, 4, "priority-pool"));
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

  private static Row everyShape(String name, Sizes sizes, List<Entry> entries, Target... targets) {
    List<Case> cases = new ArrayList<>();
    for (String shape : List.of(OUTSIDE, CHAINS)) {
      for (int threads : List.of(1, 2)) {
        List<Contender> contenders =
            entries.stream()
                .map(each -> new Contender(each.name(), jmh(sizes, shape, each.pool(), threads)))
                .toList();
        cases.add(Case.brief(shape + ", " + Case.workers(threads), contenders, targets));
      }
    }
    return new Row(name, cases);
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
