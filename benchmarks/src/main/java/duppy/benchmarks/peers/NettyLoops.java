package duppy.benchmarks.peers;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.IoEventLoop;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.SingleThreadIoEventLoop;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.nio.NioIoHandler;
import io.netty.util.concurrent.RejectedExecutionHandlers;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A group of Netty event loops. */
public final class NettyLoops implements Workers {
  private final EventLoopGroup group;
  private final EventLoop[] loops;

  private NettyLoops(int threads, EventLoopGroup group) {
    this.group = group;
    this.loops = Stream.generate(group::next).limit(threads).toArray(EventLoop[]::new);
  }

  public static NettyLoops nio(int threads) {
    return new NettyLoops(
        threads, new MultiThreadIoEventLoopGroup(threads, NioIoHandler.newFactory()));
  }

  public static NettyLoops epoll(int threads) {
    return new NettyLoops(
        threads, new MultiThreadIoEventLoopGroup(threads, EpollIoHandler.newFactory()));
  }

  /** Loops that look at their timers after 1 ms of tasks. By default they do after a second. */
  public static NettyLoops punctual(IoHandlerFactory transport, int threads) {
    return new NettyLoops(
        threads,
        new MultiThreadIoEventLoopGroup(threads, transport) {
          @Override
          protected IoEventLoop newChild(
              Executor executor, IoHandlerFactory handlers, Object... unused) {
            return new SingleThreadIoEventLoop(
                this, executor, handlers, Integer.MAX_VALUE, RejectedExecutionHandlers.reject(), 1);
          }
        });
  }

  public EventLoop first() {
    return loops[0];
  }

  public ServerBootstrap server() {
    return new ServerBootstrap().group(group);
  }

  @Override
  public void execute(int lane, Runnable task) {
    loopOf(lane).execute(task);
  }

  /** These loops, given their tasks by {@code submit}, which makes a future for each. */
  public Workers submitting() {
    return new Workers() {
      @Override
      @SuppressWarnings("FutureReturnValueIgnored") // The caller counts the tasks that ran.
      public void execute(int lane, Runnable task) {
        loopOf(lane).submit(task);
      }

      @Override
      public void close() {
        NettyLoops.this.close();
      }
    };
  }

  /** A lane keeps to one loop, as a channel does. Masking suits one loop and two. */
  private EventLoop loopOf(int lane) {
    return loops[lane & (loops.length - 1)];
  }

  @Override
  public void close() {
    group.shutdownGracefully(0, 5, TimeUnit.SECONDS).awaitUninterruptibly();
  }
}
