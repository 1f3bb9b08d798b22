package duppy.io.nio.internal.socket;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;

/** Discards input before a close. TCP resets a socket that is closed with input unread. */
public final class UnreadInput {
  private static final int BUFFER_BYTES = 4096;
  private static final int MOST_READS = 64;

  private UnreadInput() {}

  /** Throws away what has arrived, 256 KiB at most, and returns false at the end of the stream. */
  public static boolean discard(SocketChannel socket) {
    ByteBuffer scrap = ByteBuffer.allocate(BUFFER_BYTES);
    try {
      int count = socket.read(scrap);
      for (int reads = 1; count > 0 && reads < MOST_READS; reads++) {
        count = socket.read(scrap.clear());
      }
      return count >= 0;
    } catch (IOException closedOrReset) {
      return false;
    }
  }
}
