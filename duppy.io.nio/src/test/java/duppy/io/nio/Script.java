package duppy.io.nio;

import static java.nio.charset.StandardCharsets.UTF_8;

import duppy.api.Event;
import duppy.api.ivar.IVar;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;

/** A transport that plays back pieces of input, with pauses and failures between them. */
class Script implements Transport {
  /** A read finds nothing, and its wait can only time out. */
  static final Object PAUSE = new Object();

  private final Deque<Object> steps = new ArrayDeque<>();

  /** Each step is a string, bytes, {@link #PAUSE} or an exception. Then the stream ends. */
  Script(Object... steps) {
    for (Object step : steps) {
      this.steps.add(
          switch (step) {
            case String text -> ByteBuffer.wrap(text.getBytes(UTF_8));
            case byte[] bytes -> ByteBuffer.wrap(bytes);
            default -> step;
          });
    }
  }

  @Override
  public int read(ByteBuffer target) throws IOException {
    return switch (steps.poll()) {
      case null -> -1;
      case IOException failure -> throw failure;
      case ByteBuffer piece -> {
        int count = Math.min(piece.remaining(), target.remaining());
        target.put(piece.slice(piece.position(), count));
        if (piece.position(piece.position() + count).hasRemaining()) {
          steps.push(piece);
        }
        yield count;
      }
      default -> 0;
    };
  }

  @Override
  public int write(ByteBuffer source) throws IOException {
    int count = source.remaining();
    source.position(source.limit());
    return count;
  }

  @Override
  public Event readable() {
    return Event.filled(IVar.on(Runnable::run));
  }

  @Override
  public Event writable() {
    return readable();
  }

  @Override
  public void shutdownOutput() {}

  @Override
  public void close() {}
}
