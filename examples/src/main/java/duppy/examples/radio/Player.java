package duppy.examples.radio;

import duppy.io.nio.Outbox;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** One listener: an outbox, and if it asked for titles, its place between two of their blocks. */
final class Player {
  /** The bytes of sound between two blocks, as in Icecast. */
  static final int TITLE_INTERVAL = 16_000;

  private static final ByteBuffer SAME_TITLE = ByteBuffer.allocate(1);

  final Outbox outbox;
  private final boolean wantsTitles;
  private int untilBlock = TITLE_INTERVAL;
  private @Nullable Title told;

  Player(Outbox outbox, boolean wantsTitles) {
    this.outbox = outbox;
    this.wantsTitles = wantsTitles;
  }

  /**
   * Returns false once the listener has gone. It never parks, and leaves {@code sound} as it is.
   */
  boolean offer(ByteBuffer sound, Title title) {
    if (!wantsTitles) {
      return outbox.offer(sound);
    }
    int at = sound.position();
    while (sound.limit() - at >= untilBlock) {
      outbox.offer(sound.slice(at, untilBlock));
      outbox.offer(title.equals(told) ? SAME_TITLE : title.block());
      told = title;
      at += untilBlock;
      untilBlock = TITLE_INTERVAL;
    }
    untilBlock -= sound.limit() - at;
    return outbox.offer(sound.slice(at, sound.limit() - at));
  }
}
