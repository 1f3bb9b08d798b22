package duppy.benchmarks.peers;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.ServerChannel;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A group of Netty event loops. */
public final class NettyLoops implements Workers {
  private final EventLoopGroup group;
  private final EventLoop[] loops;
  private final Class<? extends ServerChannel> serverChannel;

  private NettyLoops(
      int threads, IoHandlerFactory handler, Class<? extends ServerChannel> serverChannel) {
    this.group = new MultiThreadIoEventLoopGroup(threads, handler);
    this.loops = Stream.generate(group::next).limit(threads).toArray(EventLoop[]::new);
    this.serverChannel = serverChannel;
  }

  public static NettyLoops nio(int threads) {
    return new NettyLoops(threads, NioIoHandler.newFactory(), NioServerSocketChannel.class);
  }

  public static NettyLoops epoll(int threads) {
    return new NettyLoops(threads, EpollIoHandler.newFactory(), EpollServerSocketChannel.class);
  }

  public EventLoop first() {
    return loops[0];
  }

  public ServerBootstrap server() {
    return new ServerBootstrap().group(group).channel(serverChannel);
  }

  /** A lane keeps to one loop, as a channel does. Masking suits one loop and two. */
  @Override
  public void execute(int lane, Runnable task) {
    loops[lane & (loops.length - 1)].execute(task);
  }

  @Override
  public void close() {
    group.shutdownGracefully(0, 5, TimeUnit.SECONDS).awaitUninterruptibly();
  }
}
