package duppy.examples.radio;

import duppy.io.nio.Connection;
import java.io.EOFException;
import java.io.IOException;
import java.net.ProtocolException;
import java.net.SocketException;
import java.nio.ByteBuffer;

/** A source's sound: in chunks, of a given length, or all that comes until it hangs up. */
final class Upload implements Lookahead.Input {
  private static final int MAX_LINE_BYTES = 1024;

  private final Connection source;
  private final boolean chunked;
  private final boolean untilClosed;
  private boolean begun;

  /** What remains of the chunk, or else of the whole body. */
  private long left;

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
    this.untilClosed = !chunked && Long.parseLong(announced) == 0;
    this.left = chunked ? 0 : untilClosed ? Long.MAX_VALUE : Long.parseLong(announced);
  }

  @Override
  public int read(ByteBuffer target) throws IOException {
    if (left == 0 && (!chunked || !nextChunk())) {
      return -1;
    }
    int count =
        readSome(target.limit(target.position() + (int) Math.min(left, target.remaining())));
    if (count < 0 && !untilClosed) {
      throw new EOFException("It hung up " + left + " bytes early.");
    }
    left -= Math.max(count, 0);
    return count;
  }

  /** Returns false after the last one. */
  private boolean nextChunk() throws IOException {
    if (begun && !source.readLine(MAX_LINE_BYTES).isEmpty()) {
      throw new ProtocolException("A chunk was longer than its size.");
    }
    begun = true;
    String size = source.readLine(MAX_LINE_BYTES).split(";", 2)[0].strip();
    if (!size.matches("\\p{XDigit}{1,15}")) {
      throw new ProtocolException("A chunk's size is a hexadecimal number, unlike " + size);
    }
    left = Long.parseLong(size, 16);
    if (left == 0) {
      source.readLine(MAX_LINE_BYTES);
    }
    return left > 0;
  }

  /** ffmpeg never reads our answer, so even its last word is a reset. */
  private int readSome(ByteBuffer target) throws IOException {
    try {
      return source.read(target);
    } catch (SocketException reset) {
      return -1;
    }
  }
}
