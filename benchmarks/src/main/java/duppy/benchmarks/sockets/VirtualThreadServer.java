package duppy.benchmarks.sockets;

import static java.nio.charset.StandardCharsets.US_ASCII;

import duppy.benchmarks.peers.VirtualThreads;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;

/** A virtual thread for each connection, on sockets, since a channel's read has no timeout. */
final class VirtualThreadServer implements Server {
  private final byte[] reply = REPLY.getBytes(US_ASCII);
  private final ServerSocket listener = new ServerSocket();
  private final Traffic traffic;

  VirtualThreadServer(int carriers, Traffic traffic) throws IOException {
    VirtualThreads.useCarriers(carriers);
    this.traffic = traffic;
    listener.bind(Server.anyLoopbackPort(), BACKLOG);
    Thread.startVirtualThread(this::accept);
  }

  private void accept() {
    try {
      while (true) {
        Socket client = listener.accept();
        Thread.startVirtualThread(() -> serve(client));
      }
    } catch (IOException failure) {
      if (!listener.isClosed()) {
        throw new UncheckedIOException(failure);
      }
    }
  }

  private void serve(Socket client) {
    Traffic.Peer peer = traffic.open();
    RequestScanner scanner = new RequestScanner();
    byte[] bytes = new byte[INPUT_BYTES];
    ByteBuffer view = ByteBuffer.wrap(bytes);
    try (client) {
      client.setTcpNoDelay(true);
      client.setSoLinger(true, 0);
      client.setSoTimeout(Math.toIntExact(IDLE_TIMEOUT.toMillis()));
      InputStream input = client.getInputStream();
      OutputStream output = client.getOutputStream();
      for (int length = input.read(bytes); length >= 0; length = input.read(bytes)) {
        for (int left = scanner.requestsIn(view, length); left > 0; left--) {
          peer.request();
          output.write(reply);
        }
      }
    } catch (IOException clientLeft) {
      // wrk resets the connections on which it has left a reply unread.
    }
    traffic.closed.increment();
  }

  @Override
  public int port() {
    return listener.getLocalPort();
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }
}
