package duppy.benchmarks.sockets;

import duppy.benchmarks.peers.VirtualThreads;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;

/** A virtual thread for each connection, on blocking channels and direct buffers. */
final class VirtualThreadServer implements Server {
  private final ByteBuffer sharedReply = Server.directReply();
  private final ServerSocketChannel listener;
  private final Traffic traffic;

  VirtualThreadServer(int carriers, Traffic traffic) throws IOException {
    VirtualThreads.useCarriers(carriers);
    this.traffic = traffic;
    this.listener = ServerSocketChannel.open().bind(Server.anyLoopbackPort(), BACKLOG);
    Thread.startVirtualThread(this::accept);
  }

  private void accept() {
    try {
      while (true) {
        SocketChannel client = listener.accept();
        traffic.opened.increment();
        Thread.startVirtualThread(() -> serve(client));
      }
    } catch (IOException failure) {
      if (listener.isOpen()) {
        throw new UncheckedIOException(failure);
      }
    }
  }

  private void serve(SocketChannel client) {
    RequestScanner scanner = new RequestScanner();
    ByteBuffer input = ByteBuffer.allocateDirect(512);
    ByteBuffer reply = sharedReply.duplicate();
    try (client) {
      client.setOption(StandardSocketOptions.TCP_NODELAY, true);
      client.setOption(StandardSocketOptions.SO_LINGER, 0);
      boolean first = true;
      while (client.read(input.clear()) >= 0) {
        for (int i = 0; i < input.position(); i++) {
          if (scanner.endsRequest(input.get(i))) {
            traffic.request(first);
            first = false;
            client.write(reply.clear());
          }
        }
      }
    } catch (IOException clientLeft) {
      // wrk resets the connections on which it has left a reply unread.
    }
    traffic.closed.increment();
  }

  @Override
  public int port() {
    return listener.socket().getLocalPort();
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }
}
