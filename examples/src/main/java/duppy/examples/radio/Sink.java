package duppy.examples.radio;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Takes a stream, and what a parser learns about it. */
interface Sink {
  /** Appends all of {@code sound}. It may park. */
  void put(ByteBuffer sound);

  /** Points come in order, and none lies beyond what was put. */
  void mark(JoinPoint point);

  /** Withdraws the points before {@code offset}. */
  void unmarkBefore(long offset);

  void setTitle(String title);

  /** Returns, once, the latest title that came from outside the stream. */
  @Nullable String takeRequestedTitle();
}
