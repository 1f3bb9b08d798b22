package duppy.io.nio;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import duppy.api.Computation;
import duppy.api.Priority;
import duppy.api.Scheduler;
import java.io.IOException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WriteAndCloseTest extends SocketFixture {
  @Test
  void heapAndDirectBuffersOfAnySizeAreGatheredInOrder() throws IOException {
    Pair pair = narrowPair();
    byte[] bytes = noise(3 << 20);
    Random random = new Random(1);
    List<ByteBuffer> pieces = new ArrayList<>();
    for (int offset = 0, length; offset < bytes.length; offset += length) {
      length =
          Math.min(
              bytes.length - offset,
              random.nextInt(1 << random.nextInt(pieces.size() < 200 ? 6 : 19)));
      ByteBuffer piece = ByteBuffer.wrap(bytes, offset, length);
      pieces.add(
          random.nextBoolean() ? piece : ByteBuffer.allocateDirect(length).put(piece).flip());
    }
    Computation<?> writer = spawn(() -> pair.server().write(pieces.toArray(ByteBuffer[]::new)));
    ByteBuffer received = ByteBuffer.allocateDirect(bytes.length);
    compute(() -> {
      while (received.hasRemaining()) {
        assertThat(pair.client().read(received)).isPositive();
      }
    });
    writer.join();
    assertThat(received.flip()).isEqualTo(ByteBuffer.wrap(bytes));
    assertThat(pieces).noneMatch(ByteBuffer::hasRemaining);
  }

  @Test
  void bothEndsCanReadAndWriteAtOnce() throws IOException {
    Pair pair = narrowPair();
    byte[] bytes = noise(2 << 20);
    List<Computation<?>> parties = new ArrayList<>();
    for (Connection end : List.of(pair.client(), pair.server())) {
      parties.add(spawn(() -> end.write(bytes)));
      parties.add(spawn(() -> assertThat(end.readBytes(bytes.length)).isEqualTo(bytes)));
    }
    parties.forEach(Computation::join);
  }

  @Test
  void aCloseWakesTheReaderAndTheWriter() throws IOException {
    Connection connection = narrowPair().server();
    List<Computation<?>> parties =
        Stream.<Steps>of(connection::atEnd, () -> connection.write(new byte[4 << 20]))
            .<Computation<?>>map(steps ->
                runUntilParked(() ->
                    assertThatThrownBy(steps::run).isInstanceOf(ClosedChannelException.class)))
            .toList();
    connection.close();
    connection.close();
    parties.forEach(Computation::join);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void closingOneOfAHundredSocketsWakesItsReaderAlone(boolean throughTheLibrary)
      throws IOException {
    Listener listener = listen();
    SocketChannel channel = SocketChannel.open(listener.address());
    Connection doomed = io.connection(io.transport(channel));
    compute(() -> closeLater(listener.accept()));
    Computation<?> woken =
        runUntilParked(
            () -> assertThatThrownBy(doomed::atEnd).isInstanceOf(ClosedChannelException.class));
    List<Connection> clients = new ArrayList<>();
    List<Computation<?>> readers = new ArrayList<>();
    for (int index = 0; index < 99; index++) {
      Pair pair = pair(listener);
      clients.add(pair.client());
      readers.add(runUntilParked(() -> assertThat(pair.server().readLine(9)).isEqualTo("alive")));
    }
    (throughTheLibrary ? doomed : channel).close();
    woken.join();
    assertThat(readers).noneMatch(reader -> reader.result().isDone());
    for (Connection client : clients) {
      client.write("alive\n");
    }
    readers.forEach(Computation::join);
  }

  @ParameterizedTest
  @ValueSource(strings = {"domains:2", "threads:2", "growing:1-2"})
  void manyConversationsGoOnAtOnceOnEveryPool(String pool) throws IOException {
    try (Scheduler<Priority> other = Scheduler.standard().pool(pool).build();
        Listener listener = Io.of(other).listen(ANY_PORT)) {
      other.start();
      List<Computation<?>> parties = new ArrayList<>();
      for (int index = 0; index < 20; index++) {
        Priority priority =
            List.of(Priority.immediate(), Priority.direct(1), Priority.threaded(2)).get(index % 3);
        parties.add(other.spawn(priority, () -> countTo100(listener.accept())));
        parties.add(
            other.spawn(
                priority,
                () -> countTo100(Io.of(other).connect("localhost", listener.port(), LONG))));
      }
      parties.forEach(Computation::join);
    }
  }

  private static boolean countTo100(Connection connection) throws IOException {
    try (connection) {
      for (int count = 1; count <= 100; count++) {
        connection.write(count + "\n");
        assertThat(connection.readLine(9)).isEqualTo(Integer.toString(count));
      }
      return true;
    }
  }

  @Test
  void aCloseWithInputUnreadDoesNotCutTheReplyOff() throws IOException {
    Pair pair = pair();
    pair.server().setOption(StandardSocketOptions.SO_SNDBUF, 1 << 20);
    byte[] reply = noise(200_000);
    compute(() -> {
      pair.client().write(new byte[2000]);
      pair.server().readBytes(1);
      pair.server().write(reply);
      pair.server().close();
      assertThat(pair.client().readToEnd(1 << 20)).isEqualTo(reply);
    });
  }
}
