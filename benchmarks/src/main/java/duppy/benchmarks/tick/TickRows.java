package duppy.benchmarks.tick;

import duppy.api.Priority;
import duppy.benchmarks.harness.Case;
import duppy.benchmarks.harness.Contender;
import duppy.benchmarks.harness.Metric;
import duppy.benchmarks.harness.Row;
import duppy.benchmarks.harness.Sizes;
import duppy.benchmarks.harness.Target;
import duppy.benchmarks.peers.JdkPools;
import duppy.benchmarks.peers.NettyLoops;
import duppy.benchmarks.peers.PriorityPool;
import duppy.benchmarks.peers.Schedulers;
import duppy.benchmarks.peers.Workers;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.nio.NioIoHandler;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** How late a periodic task is beside bulk work. */
public final class TickRows {
  private static final int WORKERS = 2;
  private static final int LAST_RANK = 63;
  private static final String DEDICATED = "dedicated-thread";
  private static final String FEEDER = "thread+priority-pool";
  private static final String[] POOLS = {
    "netty-nio", "netty-epoll", "fork-join", "scheduled-pool", "virtual-threads"
  };

  private TickRows() {}

  public static Row tick(Sizes sizes) {
    int tasks = sizes.pick(2_000, 20);
    Function<Workers, Load> lastRank = workers -> Load.circulating(workers, tasks, _ -> LAST_RANK);
    Function<Workers, Load> overLoops =
        workers -> Load.circulating(workers, tasks, task -> task % WORKERS);
    Function<Workers, Load> yielding = workers -> Load.looping(workers, tasks, Thread::yield);
    List<Contender> contenders =
        List.of(
            contender(
                Contender.DUPPY,
                log -> Rig.duppy(Schedulers.mounted(WORKERS), Priority.direct(LAST_RANK), log),
                lastRank),
            contender(
                "netty-nio",
                log -> Rig.netty(NettyLoops.punctual(NioIoHandler.newFactory(), WORKERS), log),
                overLoops),
            contender(
                "netty-epoll",
                log -> Rig.netty(NettyLoops.punctual(EpollIoHandler.newFactory(), WORKERS), log),
                overLoops),
            contender("fork-join", log -> Rig.shared(JdkPools.forkJoin(WORKERS), log), lastRank),
            contender(
                "scheduled-pool", log -> Rig.shared(JdkPools.scheduled(WORKERS), log), lastRank),
            contender(
                "virtual-threads",
                log -> Rig.sleeper(Thread.ofVirtual(), Workers.virtualThreads(WORKERS), log),
                yielding),
            contender(DEDICATED, log -> dedicated(WORKERS, log), lastRank),
            contender(FEEDER, log -> Rig.feeder(new PriorityPool(WORKERS), log), lastRank));
    String[] everyPeer = contenders.stream().skip(1).map(Contender::name).toArray(String[]::new);
    return new Row(
        "tick",
        List.of(
            Case.of(
                "2000 Direct tasks",
                600,
                2_000,
                contenders,
                Target.ratio(Metric.P99, 0.01, POOLS),
                Target.below(Metric.P99, DEDICATED),
                Target.below(Metric.P99, FEEDER),
                Target.rate(Metric.BULK, 0.95, everyPeer))));
  }

  public static Row tickThreaded() {
    return new Row("tick-threaded", Stream.of(2, 4, 7).map(TickRows::besideThreads).toList());
  }

  private static Case besideThreads(int tasks) {
    Function<Workers, Load> load = workers -> Load.looping(workers, tasks, () -> {});
    return Case.of(
        tasks + " Threaded tasks",
        500,
        1_000,
        List.of(
            contender(
                Contender.DUPPY,
                log -> Rig.duppy(Schedulers.mounted(WORKERS), Priority.threaded(LAST_RANK), log),
                load),
            contender(DEDICATED, log -> dedicated(tasks, log), load)),
        Target.ratio(Metric.P50, 1.25, DEDICATED));
  }

  private static Rig dedicated(int bulkThreads, TickLog log) {
    return Rig.sleeper(Thread.ofPlatform(), Workers.of(JdkPools.fixed(bulkThreads)), log);
  }

  private static Contender contender(
      String name, Function<TickLog, Rig> rig, Function<Workers, Load> load) {
    return new Contender(name, new TickWorkload(rig, load));
  }
}
