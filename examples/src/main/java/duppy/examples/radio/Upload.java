package duppy.examples.radio;

import duppy.io.nio.Connection;
import java.io.EOFException;
import java.io.IOException;
import java.net.ProtocolException;
import java.net.SocketException;
import java.nio.ByteBuffer;

/** A source's sound: in chunks, of a given length, or all that comes until it hangs up. */
final class Upload {
  private static final long UNTIL_CLOSED = Long.MAX_VALUE;
  private static final int MAX_LINE_BYTES = 1024;

  private final Connection source;
  private final boolean chunked;
  private final long length;
  private final ByteBuffer buffer = ByteBuffer.allocate(16 * 1024);

  Upload(Request request, Connection source) throws Refusal {
    String encoding = request.header("transfer-encoding", "identity");
    String announced = request.header("content-length", "0");
    this.source = source;
    this.chunked = encoding.equalsIgnoreCase("chunked");
    if (!chunked && !encoding.equalsIgnoreCase("identity")) {
      throw new Refusal("501 Not Implemented", "Send the stream plain or chunked, not " + encoding);
    }
    if (!announced.matches("\\d{1,18}")) {
      throw Refusal.badRequest("Content-Length is a number of bytes, unlike " + announced);
    }
    // An empty stream is no use to anyone, so a length of 0 is taken to mean "unknown".
    this.length = Long.parseLong(announced) == 0 ? UNTIL_CLOSED : Long.parseLong(announced);
  }

  /** Parks until the whole stream has gone to {@code mount}. */
  void copyTo(Mount mount) throws IOException {
    if (!chunked) {
      copy(length, mount);
      return;
    }
    for (long size = chunkSize(); size > 0; size = chunkSize()) {
      copy(size, mount);
      if (!source.readLine(MAX_LINE_BYTES).isEmpty()) {
        throw new ProtocolException("A chunk was longer than its size.");
      }
    }
    source.readLine(MAX_LINE_BYTES);
  }

  private long chunkSize() throws IOException {
    String size = source.readLine(MAX_LINE_BYTES).split(";", 2)[0].strip();
    if (!size.matches("\\p{XDigit}{1,15}")) {
      throw new ProtocolException("A chunk's size is a hexadecimal number, unlike " + size);
    }
    return Long.parseLong(size, 16);
  }

  private void copy(long count, Mount mount) throws IOException {
    for (long left = count; left > 0; left -= buffer.limit()) {
      if (!fill((int) Math.min(left, buffer.capacity()))) {
        if (count == UNTIL_CLOSED) {
          return;
        }
        throw new EOFException("It hung up " + left + " bytes early.");
      }
      mount.put(buffer.flip());
    }
  }

  /** Returns false at the end. ffmpeg never reads our answer, so even its last word is a reset. */
  private boolean fill(int most) throws IOException {
    try {
      return source.read(buffer.clear().limit(most)) >= 0;
    } catch (SocketException reset) {
      return false;
    }
  }
}
