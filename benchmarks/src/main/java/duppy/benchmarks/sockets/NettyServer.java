package duppy.benchmarks.sockets;

import duppy.benchmarks.peers.NettyLoops;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.ServerChannel;
import io.netty.util.ByteProcessor;
import java.net.InetSocketAddress;

/** One handler and no codec: it scans the pooled buffer in place, and flushes once per read. */
final class NettyServer implements Server {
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
            .childOption(ChannelOption.TCP_NODELAY, true)
            .childOption(ChannelOption.SO_LINGER, 0)
            .childHandler(
                new ChannelInitializer<Channel>() {
                  @Override
                  protected void initChannel(Channel channel) {
                    traffic.opened.increment();
                    channel.pipeline().addLast(new Responder());
                  }
                })
            .bind(Server.anyLoopbackPort())
            .syncUninterruptibly()
            .channel();
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A failed write reaches exceptionCaught.
  private final class Responder extends ChannelInboundHandlerAdapter implements ByteProcessor {
    private final RequestScanner scanner = new RequestScanner();
    private int unanswered;
    private boolean first = true;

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
        traffic.request(first);
        first = false;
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
  public int port() {
    return ((InetSocketAddress) listener.localAddress()).getPort();
  }

  @Override
  public void close() {
    loops.close();
  }
}
