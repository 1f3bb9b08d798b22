package duppy.servlet;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.Locale;

/** A connection of HTTP/1.1, for what a client library will not send. */
final class Wire implements AutoCloseable {
  final DataInputStream in;
  private final Socket socket;

  Wire(int port) throws IOException {
    socket = new Socket(InetAddress.ofLiteral(Container.HOST), port);
    socket.setTcpNoDelay(true);
    in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
  }

  static String head(String method, String path, int rank, String... headers) {
    StringBuilder head = new StringBuilder(method + " " + path + " HTTP/1.1\r\n");
    head.append("Host: localhost\r\nRank: ").append(rank).append("\r\n");
    for (String header : headers) {
      head.append(header).append("\r\n");
    }
    return head + "\r\n";
  }

  void send(String text) throws IOException {
    send(text.getBytes(US_ASCII));
  }

  void send(byte[] bytes) throws IOException {
    socket.getOutputStream().write(bytes);
  }

  /** Returns the status and the body of the next response. */
  String receive() throws IOException {
    return receive(new StringBuilder());
  }

  String receive(StringBuilder headers) throws IOException {
    StringBuilder answer = new StringBuilder(line().substring(9, 12) + " ");
    int length = -1;
    for (String line = line(); !line.isEmpty(); line = line()) {
      String header = line.toLowerCase(Locale.ROOT);
      headers.append(header).append('\n');
      if (header.startsWith("content-length:")) {
        length = Integer.parseInt(header.substring(header.indexOf(':') + 1).strip());
      }
    }
    if (length >= 0) {
      return answer.append(text(length)).toString();
    }
    do {
      length = Integer.parseInt(line(), 16);
      answer.append(text(length)).append(line());
    } while (length > 0);
    return answer.toString();
  }

  private String text(int length) throws IOException {
    return new String(in.readNBytes(length), US_ASCII);
  }

  private String line() throws IOException {
    StringBuilder line = new StringBuilder();
    for (int next = in.read(); next != '\n'; next = in.read()) {
      if (next < 0) {
        throw new EOFException("The server closed the connection.");
      }
      line.append((char) next);
    }
    return line.toString().strip();
  }

  void shutOutput() throws IOException {
    socket.shutdownOutput();
  }

  /** Ends it with a reset, as a client that has crashed does. */
  void abort() throws IOException {
    socket.setSoLinger(true, 0);
    socket.close();
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
