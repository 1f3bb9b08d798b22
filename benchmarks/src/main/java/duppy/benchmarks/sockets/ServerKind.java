package duppy.benchmarks.sockets;

import duppy.api.Priority;
import duppy.benchmarks.peers.NettyLoops;
import duppy.benchmarks.peers.Schedulers;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import java.io.IOException;

/** The contenders that serve sockets. */
public enum ServerKind {
  DUPPY,
  DUPPY_DIRECT,
  DUPPY_PORTABLE,
  NETTY_NIO,
  NETTY_EPOLL,
  VIRTUAL_THREADS;

  Server start(int threads, Traffic traffic) throws IOException {
    return switch (this) {
      case DUPPY -> new DuppyServer(Schedulers.mounted(threads), Priority.immediate(), traffic);
      case DUPPY_DIRECT ->
          new DuppyServer(Schedulers.mounted(threads), DuppyServer.DIRECT, traffic);
      case DUPPY_PORTABLE ->
          new DuppyServer(Schedulers.portable(threads), Priority.immediate(), traffic);
      case NETTY_NIO ->
          new NettyServer(NettyLoops.nio(threads), NioServerSocketChannel.class, traffic);
      case NETTY_EPOLL ->
          new NettyServer(NettyLoops.epoll(threads), EpollServerSocketChannel.class, traffic);
      case VIRTUAL_THREADS -> new VirtualThreadServer(threads, traffic);
    };
  }
}
