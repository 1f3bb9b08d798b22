package duppy.benchmarks.sockets;

import duppy.api.Priority;
import duppy.benchmarks.harness.Case;
import duppy.benchmarks.harness.Contender;
import duppy.benchmarks.harness.Metric;
import duppy.benchmarks.harness.Row;
import duppy.benchmarks.harness.Sizes;
import duppy.benchmarks.harness.Target;
import duppy.benchmarks.peers.NettyLoops;
import duppy.benchmarks.peers.Schedulers;
import io.netty.channel.DefaultSelectStrategyFactory;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** How late a tick is on the threads that serve saturated connections. */
public final class TickSocketsRow {
  private static final int MANY = 4_000;

  private enum Kind {
    DUPPY,
    DUPPY_DIRECT,
    NETTY_NIO,
    /** Takes 16 events from a poll, and so looks at its timers often. NIO has no such setting. */
    NETTY_EPOLL_16;

    TickingServer start(int threads, Traffic traffic) throws IOException {
      return switch (this) {
        case DUPPY -> new DuppyServer(Schedulers.mounted(threads), Priority.immediate(), traffic);
        case DUPPY_DIRECT ->
            new DuppyServer(Schedulers.mounted(threads), DuppyServer.DIRECT, traffic);
        case NETTY_NIO ->
            new NettyServer(
                NettyLoops.punctual(NioIoHandler.newFactory(), threads),
                NioServerSocketChannel.class,
                traffic);
        case NETTY_EPOLL_16 ->
            new NettyServer(
                NettyLoops.punctual(
                    EpollIoHandler.newFactory(16, DefaultSelectStrategyFactory.INSTANCE), threads),
                EpollServerSocketChannel.class,
                traffic);
      };
    }
  }

  private TickSocketsRow() {}

  public static Row of(Sizes sizes) {
    return new Row(
        "tick-sockets",
        List.of("wrk"),
        Stream.of(256, MANY, 10_000).map(connections -> beside(connections, sizes)).toList());
  }

  private static Case beside(int connections, Sizes sizes) {
    List<Target> targets = new ArrayList<>();
    for (String duppy : List.of(Contender.DUPPY, SocketRow.DIRECT)) {
      targets.add(Target.limit(Metric.P99_IN_REQUESTS, 50).about(duppy));
      if (connections >= MANY) {
        targets.add(Target.ratio(Metric.P99, 0.05, Contender.nameOf(Kind.NETTY_NIO)).about(duppy));
      }
    }
    int threads = sizes.serverThreads();
    List<Contender> contenders =
        Contender.each(
            List.of(Kind.values()),
            kind ->
                new TickSocketsWorkload(
                    traffic -> kind.start(threads, traffic), threads, sizes.pick(connections, 8)));
    return Case.of(
            connections + " connections", 1_000, 5_000, contenders, targets.toArray(Target[]::new))
        .overSeveralJvms();
  }
}
