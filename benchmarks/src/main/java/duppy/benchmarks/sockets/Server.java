package duppy.benchmarks.sockets;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;

/**
 * Answers each HTTP request, which ends at an empty line, with the same small reply. Connections
 * close with a reset, so that no round leaves ports in TIME_WAIT for the next. Every server would
 * close a connection that stayed idle.
 */
public interface Server extends AutoCloseable {
  String END_OF_REQUEST = "\r\n\r\n";
  String REPLY = "HTTP/1.1 200 OK\r\nContent-Length: 13\r\n\r\nHello, world!";
  int INPUT_BYTES = 512;
  Duration IDLE_TIMEOUT = Duration.ofSeconds(60);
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
