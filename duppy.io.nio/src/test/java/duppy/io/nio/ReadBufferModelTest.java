package duppy.io.nio;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.Priority;
import duppy.api.Scheduler;
import java.io.EOFException;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.lifecycle.AfterProperty;

/** Compares every kind of read with an index into an array, as the buffer grows and shrinks. */
class ReadBufferModelTest {
  private static final int KEPT = 64 * 1024;

  private interface Read {
    byte[] get() throws IOException;
  }

  private final Scheduler<Priority> scheduler = Scheduler.standard().pool("domains:1").build();

  @AfterProperty
  void stopScheduler() {
    scheduler.stop();
  }

  @Property(seed = "1")
  void readsGiveEachByteOnceAndFailuresTakeNothing(@ForAll long seed) throws IOException {
    Model model = new Model(new Random(seed));
    for (int step = 0; step < 400 && model.taken < model.stream.length; step++) {
      model.step();
      assertThat(model.connection.buffered()).isEqualTo(model.delivered - model.taken);
    }
  }

  /** Is also the transport, which delivers the stream in random pieces and fails now and then. */
  private final class Model extends Script {
    final Random random;
    final byte[] stream;
    final Connection connection = Io.of(scheduler).connection(this);
    int delivered;
    int taken;
    int mostBuffered;
    ByteBuffer callersBuffer;

    Model(Random random) {
      this.random = random;
      stream = new byte[random.nextInt(1 << 20)];
      random.nextBytes(stream);
      for (int index = 0; index < stream.length; index++) {
        stream[index] = (byte) (' ' + (stream[index] & 63));
      }
      for (int index = size(); index < stream.length; index += 1 + size()) {
        stream[index] = '\n';
      }
    }

    /** Small sizes are as likely as large ones. */
    int size() {
      return random.nextInt(1 + (1 << random.nextInt(20)));
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public int read(ByteBuffer target) throws IOException {
      assertThat(target.hasRemaining()).isTrue();
      mostBuffered = Math.max(mostBuffered, delivered - taken);
      if (target != callersBuffer) {
        int allowed = delivered - taken <= KEPT / 4 ? KEPT : Math.max(KEPT, 4 * mostBuffered);
        assertThat(target.capacity()).isLessThanOrEqualTo(allowed);
      }
      if (random.nextInt(30) == 0) {
        throw new SocketTimeoutException();
      }
      int count = Math.min(Math.min(1 + size(), target.remaining()), stream.length - delivered);
      target.put(stream, delivered, count);
      delivered += count;
      return count == 0 ? -1 : count;
    }

    void step() throws IOException {
      int size = size();
      int left = stream.length - taken;
      switch (random.nextInt(7)) {
        case 0 ->
            check(
                () -> connection.readBytes(size),
                size <= left ? null : EOFException.class,
                size,
                0);
        case 1 ->
            check(
                () -> connection.readToEnd(size),
                left <= size ? null : TooLongException.class,
                left,
                0);
        case 2 -> checkLine(() -> connection.readLine(size).getBytes(UTF_8), size);
        case 3 -> checkLine(() -> connection.readUntil(Marker.of("\n"), size), size);
        case 4 -> check(() -> new byte[] {(byte) connection.inputStream().read()}, null, 1, 0);
        case 5 -> check(() -> new byte[connection.atEnd() ? 1 : 0], null, 0, 0);
        default -> checkReadInto(ByteBuffer.allocate(size + 4).position(3));
      }
    }

    void checkLine(Read read, int limit) throws IOException {
      int visible = Math.min(limit, stream.length - taken);
      int length = 0;
      while (length < visible && stream[taken + length] != '\n') {
        length++;
      }
      Class<?> failure = visible == limit ? TooLongException.class : EOFException.class;
      check(read, length < visible ? null : failure, length, 1);
    }

    void checkReadInto(ByteBuffer target) throws IOException {
      callersBuffer = target;
      int buffered = delivered - taken;
      int room = target.remaining();
      try {
        int count = connection.read(target);
        assertThat(count).isBetween(Math.clamp(buffered, 1, room), room);
        byte[] bytes = new byte[target.position() - 3];
        target.get(3, bytes);
        check(() -> bytes, null, count, 0);
      } catch (SocketTimeoutException scripted) {
        assertThat(target.remaining()).isEqualTo(room);
      }
    }

    void check(Read read, Class<?> failure, int length, int skipped) throws IOException {
      try {
        byte[] bytes = read.get();
        assertThat(failure).isNull();
        assertThat(Arrays.mismatch(bytes, 0, bytes.length, stream, taken, taken + length))
            .as("the first wrong byte")
            .isEqualTo(-1);
        taken += length + skipped;
      } catch (SocketTimeoutException scripted) {
        // The next read must find all that this one had received.
      } catch (EOFException | TooLongException thrown) {
        assertThat(thrown.getClass()).isEqualTo(failure);
      }
    }
  }
}
