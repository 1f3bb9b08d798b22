package duppy.io.nio.internal.tls;

import java.nio.ByteBuffer;

/** Makes room in a buffer that is kept flipped for reading. */
final class Buffers {
  private Buffers() {}

  /**
   * Returns the unread bytes in a buffer that is ready to take {@code room} more. Flip it after.
   */
  static ByteBuffer withRoom(ByteBuffer unread, int room) {
    if (unread.capacity() - unread.remaining() >= room) {
      return unread.compact();
    }
    // The slack lets a run of small records gather without a new buffer for each.
    int slack = unread.hasRemaining() ? unread.remaining() + 4096 : 0;
    return ByteBuffer.allocate(unread.remaining() + room + slack).put(unread);
  }
}
