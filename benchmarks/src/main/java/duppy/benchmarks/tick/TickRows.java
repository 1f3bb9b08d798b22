package duppy.benchmarks.tick;

import duppy.api.Priority;
import duppy.benchmarks.harness.Case;
import duppy.benchmarks.harness.Contender;
import duppy.benchmarks.harness.Metric;
import duppy.benchmarks.harness.Row;
import duppy.benchmarks.harness.Sizes;
import duppy.benchmarks.harness.Target;
import duppy.benchmarks.peers.JdkPools;
import duppy.benchmarks.peers.Schedulers;
import duppy.benchmarks.peers.Workers;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** How late a periodic task is beside bulk work. Five rounds have 5,000 ticks or more. */
public final class TickRows {
  private static final int WORKERS = 2;
  private static final int LAST_RANK = 63;
  private static final Priority BULK = Priority.direct(LAST_RANK);
  private static final String NETTY = "netty-nio";
  private static final String DEDICATED = "dedicated-thread";
  private static final String SPINNING = "spinning-thread";
  private static final String FEEDER = "thread+priority-pool";

  /** What the contenders of a case have in common. */
  private record Setting(Duration period, Function<Workers, Load> load) {
    Contender on(String name, Function<TickLog, Rig> rig) {
      return new Contender(name, new TickWorkload(period, rig, load));
    }
  }

  private TickRows() {}

  public static Row tick(Sizes sizes) {
    int tasks = sizes.pick(2_000, 20);
    Setting even = circulating(TickLog.SLOW, Chore.EVEN, tasks);
    Setting yielding =
        new Setting(TickLog.SLOW, workers -> Load.looping(workers, tasks, Thread::yield));
    List<Contender> contenders =
        List.of(
            even.on(Contender.DUPPY, log -> Rig.duppy(Schedulers.mounted(WORKERS), BULK, log)),
            netty(TickLog.SLOW, Chore.EVEN, tasks),
            even.on("fork-join", log -> Rig.shared(JdkPools.forkJoin(WORKERS), log)),
            even.on("scheduled-pool", log -> Rig.shared(JdkPools.scheduled(WORKERS), log)),
            yielding.on("virtual-threads", log -> Rig.virtualThreads(WORKERS, log)),
            even.on(DEDICATED, log -> Rig.dedicated(WORKERS, log)),
            even.on(SPINNING, log -> Rig.spinning(WORKERS, log)),
            even.on(FEEDER, log -> Rig.feeder(WORKERS, log)));
    String[] everyPeer = contenders.stream().skip(1).map(Contender::name).toArray(String[]::new);
    return new Row(
        "tick",
        List.of(
            ticks(
                "2000 Direct tasks",
                5_000,
                contenders,
                Target.ratio(
                    Metric.P99, 0.01, NETTY, "fork-join", "scheduled-pool", "virtual-threads"),
                Target.below(Metric.P99, DEDICATED),
                Target.below(Metric.P99, SPINNING),
                Target.below(Metric.P99, FEEDER),
                Target.rate(Metric.BULK_WORK, 0.95, everyPeer))));
  }

  /** Rounds of allocating tasks are longer, so that each has several collections. */
  public static Row uneven(Sizes sizes) {
    int tasks = sizes.pick(200, 4);
    return new Row(
        "tick-uneven",
        List.of(
            ticks("uneven tasks", 1_000, remedies(Chore.UNEVEN, tasks)),
            ticks("allocating tasks", 2_000, remedies(Chore.ALLOCATING, tasks))));
  }

  private static List<Contender> remedies(Chore chore, int tasks) {
    Setting setting = circulating(TickLog.FAST, chore, tasks);
    return List.of(
        setting.on(Contender.DUPPY, log -> Rig.duppy(Schedulers.mounted(WORKERS), BULK, log)),
        setting.on(
            "duppy-checkpoint", log -> Rig.checkpointing(Schedulers.mounted(WORKERS), BULK, log)),
        setting.on(
            "duppy-kept-worker", log -> Rig.duppy(Schedulers.selective("0-7,8-63"), BULK, log)),
        setting.on(
            "duppy-extra-worker",
            log -> Rig.duppy(Schedulers.selective("0-7,8-63,8-63"), BULK, log)),
        netty(TickLog.FAST, chore, tasks),
        setting.on(SPINNING, log -> Rig.spinning(WORKERS, log)));
  }

  public static Row threaded() {
    return new Row("tick-threaded", Stream.of(2, 4, 7).map(TickRows::besideThreads).toList());
  }

  private static Case besideThreads(int tasks) {
    return ticks(
        tasks + " Threaded tasks",
        1_000,
        againstOwnThreads(tasks, workers -> Load.looping(workers, tasks, () -> {})),
        Target.ratio(Metric.P99, 1.25, DEDICATED, SPINNING));
  }

  /** Without a load, the CPU shows what waking early and spinning costs. */
  public static Row idle() {
    // So little work warms up slowly, and the compiler's CPU would hide the rest.
    Case idle = Case.of("no other work", 4_000, 1_000, againstOwnThreads(1, Load::none));
    return new Row("tick-idle", List.of(idle.overSeveralJvms()));
  }

  private static List<Contender> againstOwnThreads(int bulkThreads, Function<Workers, Load> load) {
    Setting setting = new Setting(TickLog.FAST, load);
    return List.of(
        setting.on(
            Contender.DUPPY,
            log -> Rig.duppy(Schedulers.mounted(WORKERS), Priority.threaded(LAST_RANK), log)),
        setting.on(DEDICATED, log -> Rig.dedicated(bulkThreads, log)),
        setting.on(SPINNING, log -> Rig.spinning(bulkThreads, log)));
  }

  private static Setting circulating(Duration period, Chore chore, int tasks) {
    return new Setting(period, workers -> Load.circulating(workers, chore, tasks, _ -> LAST_RANK));
  }

  private static Contender netty(Duration period, Chore chore, int tasks) {
    return new Setting(
            period, workers -> Load.circulating(workers, chore, tasks, task -> task % WORKERS))
        .on(NETTY, log -> Rig.netty(WORKERS, log));
  }

  private static Case ticks(
      String name, int millis, List<Contender> contenders, Target... targets) {
    return Case.of(name, 500, millis, contenders, targets).overSeveralJvms();
  }
}
