package duppy.io.nio;

import duppy.api.Event;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicInteger;

/** A transport that counts reads, and can hold back what is written for a test to send by hand. */
final class Tap implements Transport {
  final AtomicInteger reads = new AtomicInteger();

  /** How many of the next writes find no room. */
  final AtomicInteger refusals = new AtomicInteger();

  /** What every read throws, once it is set. */
  volatile IOException readFailure;

  private final Transport wire;
  private ByteBuffer held;

  Tap(Transport wire) {
    this.wire = wire;
  }

  /** Returns the bytes that {@code steps} wrote, none of which has been sent. */
  ByteBuffer capture(SocketFixture.Steps steps) throws Exception {
    ByteBuffer captured = ByteBuffer.allocate(65_536);
    held = captured;
    steps.run();
    held = null;
    return captured.flip();
  }

  @Override
  public int read(ByteBuffer target) throws IOException {
    reads.incrementAndGet();
    if (readFailure != null) {
      throw readFailure;
    }
    return wire.read(target);
  }

  @Override
  public int write(ByteBuffer source) throws IOException {
    if (refusals.getAndUpdate(left -> Math.max(0, left - 1)) > 0) {
      return 0;
    }
    if (held == null) {
      return wire.write(source);
    }
    int count = source.remaining();
    held.put(source);
    return count;
  }

  @Override
  public Event readable() {
    return wire.readable();
  }

  @Override
  public Event writable() {
    return wire.writable();
  }

  @Override
  public void shutdownOutput() throws IOException {
    wire.shutdownOutput();
  }

  @Override
  public void close() throws IOException {
    wire.close();
  }
}
