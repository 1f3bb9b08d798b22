package duppy.benchmarks.sockets;

import duppy.benchmarks.peers.NettyLoops;
import duppy.benchmarks.tick.TickLog;
import duppy.benchmarks.tick.Ticker;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.ServerChannel;
import io.netty.channel.ServerChannelRecvByteBufAllocator;
import io.netty.handler.timeout.ReadTimeoutHandler;
import io.netty.util.ByteProcessor;
import java.net.InetSocketAddress;
import java.util.concurrent.TimeUnit;

/**
 * Netty's read timeout, then one handler and no codec: it scans the pooled buffer in place, and
 * flushes once per read.
 */
final class NettyServer implements TickingServer {
  private final ByteBuf reply =
      Unpooled.unreleasableBuffer(Unpooled.wrappedBuffer(Server.directReply()));
  private final NettyLoops loops;
  private final Traffic traffic;
  private final Channel listener;

  NettyServer(NettyLoops loops, Class<? extends ServerChannel> transport, Traffic traffic) {
    this.loops = loops;
    this.traffic = traffic;
    this.listener =
        loops
            .server()
            .channel(transport)
            .option(ChannelOption.SO_BACKLOG, BACKLOG)
            // By default it accepts 16 at a turn, which is slow among thousands of busy sockets.
            .option(
                ChannelOption.RECVBUF_ALLOCATOR,
                new ServerChannelRecvByteBufAllocator().maxMessagesPerRead(BACKLOG))
            .childOption(ChannelOption.TCP_NODELAY, true)
            .childOption(ChannelOption.SO_LINGER, 0)
            .childHandler(
                new ChannelInitializer<Channel>() {
                  @Override
                  protected void initChannel(Channel channel) {
                    channel
                        .pipeline()
                        .addLast(
                            new ReadTimeoutHandler(IDLE_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS),
                            new Responder());
                  }
                })
            .bind(Server.anyLoopbackPort())
            .syncUninterruptibly()
            .channel();
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A failed write reaches exceptionCaught.
  private final class Responder extends ChannelInboundHandlerAdapter implements ByteProcessor {
    private final RequestScanner scanner = new RequestScanner();
    private final Traffic.Peer peer = traffic.open();
    private int unanswered;

    @Override
    public boolean process(byte next) {
      if (scanner.endsRequest(next)) {
        unanswered++;
      }
      return true;
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
      ByteBuf bytes = (ByteBuf) message;
      bytes.forEachByte(this);
      bytes.release();
      for (; unanswered > 0; unanswered--) {
        peer.request();
        context.write(reply.duplicate(), context.voidPromise());
      }
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext context) {
      context.flush();
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
      traffic.closed.increment();
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable clientLeft) {
      context.close();
    }
  }

  @Override
  public Ticker tick(TickLog log) {
    return Ticker.netty(loops, log);
  }

  @Override
  public int port() {
    return ((InetSocketAddress) listener.localAddress()).getPort();
  }

  @Override
  public void close() {
    loops.close();
  }
}
