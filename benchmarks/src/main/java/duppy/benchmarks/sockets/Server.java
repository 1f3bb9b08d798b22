package duppy.benchmarks.sockets;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;

/**
 * Answers each HTTP request, which ends at an empty line, with the same small reply. Connections
 * close with a reset, so that no round leaves ports in TIME_WAIT for the next.
 */
public interface Server extends AutoCloseable {
  String END_OF_REQUEST = "\r\n\r\n";
  String REPLY = "HTTP/1.1 200 OK\r\nContent-Length: 13\r\n\r\nHello, world!";
  int REQUEST_LIMIT = 8_192;
  int BACKLOG = 65_535;

  int port();

  @Override
  void close() throws IOException;

  static InetSocketAddress anyLoopbackPort() {
    return new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0);
  }

  static ByteBuffer directReply() {
    return ByteBuffer.allocateDirect(REPLY.length()).put(REPLY.getBytes(US_ASCII)).flip();
  }
}
