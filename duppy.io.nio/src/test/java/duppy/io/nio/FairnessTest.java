package duppy.io.nio;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import duppy.api.Cancelled;
import duppy.api.Computation;
import duppy.api.Event;
import duppy.api.Priority;
import duppy.api.Tick;
import java.io.IOException;
import java.io.InputStream;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Work on bytes that have already arrived does not keep the worker from other work. */
class FairnessTest extends SocketFixture {
  private static final int LARGE = 8 << 20;

  /** Returns a connection that has buffered so many bytes, none of which ends a line. */
  private Connection holding(int length) {
    byte[] bytes = new byte[length];
    Arrays.fill(bytes, (byte) 'a');
    Connection connection = io.connection(new Script((Object) bytes));
    assertThatThrownBy(() -> connection.readBytes(length + 1)).isInstanceOf(IOException.class);
    return connection;
  }

  @Test
  void aPatternWithManyLiveStatesYieldsEveryFewHundredBytes() {
    Connection connection = holding(4_000);
    Marker marker = Marker.pattern("[^\\r\\n]{1,998}\\r\\n");
    Steps search =
        () ->
            assertThatThrownBy(() -> connection.readUntil(marker, 4_000))
                .isInstanceOf(TooLongException.class);
    assertThat(yieldsDuring(search)).isGreaterThan(20);
  }

  @Test
  void aLargePatternWithFewLiveStatesSeldomYields() {
    Connection connection = holding(4_000);
    Marker marker = Marker.pattern("b{1,998}c");
    Steps search =
        () ->
            assertThatThrownBy(() -> connection.readUntil(marker, 4_000))
                .isInstanceOf(TooLongException.class);
    assertThat(yieldsDuring(search)).isLessThan(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"line", "pattern", "bytes", "buffer", "stream"})
  void aReadOfMuchBufferedInputYields(String kind) {
    Connection connection = holding(LARGE);
    Steps read =
        () -> {
          switch (kind) {
            case "line" ->
                assertThatThrownBy(() -> connection.readLine(LARGE))
                    .isInstanceOf(TooLongException.class);
            case "pattern" ->
                assertThatThrownBy(() -> connection.readUntil(Marker.pattern("\r?\n"), LARGE))
                    .isInstanceOf(TooLongException.class);
            case "bytes" -> assertThat(connection.readBytes(LARGE)).hasSize(LARGE);
            case "buffer" ->
                assertThat(connection.read(ByteBuffer.allocate(LARGE))).isEqualTo(LARGE);
            default -> {
              InputStream stream = connection.inputStream();
              while (stream.read() >= 0) {}
            }
          }
        };
    assertThat(yieldsDuring(read)).isGreaterThan(20);
  }

  @Test
  void aCancelInTheMiddleOfALargeCopyTakesNothing() throws Exception {
    Connection connection = holding(LARGE);
    ByteBuffer target = ByteBuffer.allocate(LARGE);
    AtomicReference<Throwable> thrown = new AtomicReference<>();
    compute(() -> {
      Computation<?> reader =
          spawn(() -> thrown.set(catchThrowable(() -> connection.read(target))));
      scheduler.submit(Priority.immediate(), reader::cancel);
      scheduler.await(Event.filled(reader.result()));
    });
    assertThat(thrown.get()).isInstanceOf(Cancelled.class);
    assertThat(target.position()).isZero();
    assertThat(connection.buffered()).isEqualTo(LARGE);
  }

  /** The system would block this close for as long as the peer leaves the bytes unread. */
  @Test
  void aCloseDoesNotWaitForSoLinger() throws Exception {
    SocketChannel channel = SocketChannel.open(listen().address());
    Transport transport = io.transport(channel);
    channel.setOption(StandardSocketOptions.SO_LINGER, 40);
    while (transport.write(ByteBuffer.allocate(65_536)) > 0) {}
    finished(spawn(transport::close));
    assertThat(channel.isOpen()).isFalse();
  }

  @Test
  void aTickerThatIsAlwaysBehindLeavesRoomForSockets() throws Exception {
    Pair pair = pair();
    Computation<Boolean> reader = runUntilParked(() -> pair.server().readBytes(1));
    AtomicInteger ticks = new AtomicInteger();
    CompletableFuture<Integer> ticksBeforeRead = new CompletableFuture<>();
    reader.result().addCallback(_ -> ticksBeforeRead.complete(ticks.get()));
    scheduler.every(
        Priority.direct(0),
        Duration.ofNanos(1_000),
        Tick.Missed.CATCH_UP,
        _ -> {
          if (ticks.incrementAndGet() == 100) {
            pair.client().outbox(1).offer(ByteBuffer.allocate(1));
          }
          for (long began = System.nanoTime(); System.nanoTime() - began < 20_000; ) {
            Thread.onSpinWait();
          }
        });
    assertThat(ticksBeforeRead.get(20, TimeUnit.SECONDS)).isLessThan(200);
  }
}
