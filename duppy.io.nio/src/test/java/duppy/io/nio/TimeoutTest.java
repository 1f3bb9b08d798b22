package duppy.io.nio;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import duppy.api.Computation;
import duppy.api.Event;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TimeoutTest extends SocketFixture {
  @Test
  void bytesThatArriveWithTheTimeoutWin() {
    Connection connection = io.connection(new Script("ju", Script.PAUSE, "st\n"));
    connection.setIdleTimeout(Duration.ofMillis(1));
    compute(() -> assertThat(connection.readLine(9)).isEqualTo("just"));
  }

  @Test
  void aSilentPeerTimesOutNoSoonerThanAskedAndCanGoOn() throws IOException {
    Pair pair = pair();
    pair.server().setIdleTimeout(SHORT);
    compute(() -> {
      pair.client().write("ab");
      Duration began = scheduler.now();
      assertThatThrownBy(() -> pair.server().readLine(9))
          .isInstanceOf(SocketTimeoutException.class)
          .hasMessageContaining("idle");
      assertThat(scheduler.now().minus(began)).isGreaterThanOrEqualTo(SHORT);
      pair.server().clearIdleTimeout();
      pair.client().write("c\n");
      assertThat(pair.server().readLine(9)).isEqualTo("abc");
    });
  }

  @Test
  void aDeadlineEndsATrickleThatIsNeverIdle() throws IOException {
    Pair pair = pair();
    spawn(() -> {
      while (true) {
        pair.client().write("x");
        scheduler.await(Event.delay(Duration.ofMillis(2)));
      }
    });
    pair.server().setIdleTimeout(LONG);
    pair.server().setDeadline(SHORT);
    compute(() ->
        assertThatThrownBy(() -> pair.server().readLine(1 << 20))
            .isInstanceOf(SocketTimeoutException.class)
            .hasMessageContaining("deadline"));
  }

  @Test
  void pastTheDeadlineOnlyBufferedBytesCanBeRead() throws IOException {
    Connection connection = io.connection(new Script("one\ntwo\n", "three\n"));
    assertThat(connection.readLine(9)).isEqualTo("one");
    connection.setDeadline(Duration.ZERO);
    assertThat(connection.readLine(9)).isEqualTo("two");
    assertThatThrownBy(() -> connection.readLine(9)).isInstanceOf(SocketTimeoutException.class);
    assertThatThrownBy(() -> connection.write("x")).isInstanceOf(SocketTimeoutException.class);
    connection.clearDeadline();
    assertThat(connection.readLine(9)).isEqualTo("three");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aWriteThatTimesOutHalfDoneSaysHowMuchWentOut(boolean idle) throws IOException {
    Pair pair = narrowPair();
    byte[] bytes = noise(4 << 20);
    ByteBuffer source = ByteBuffer.wrap(bytes);
    compute(() -> {
      pair.server().write(source.limit(10));
      source.limit(bytes.length);
      Consumer<Duration> limit = idle ? pair.server()::setIdleTimeout : pair.server()::setDeadline;
      limit.accept(SHORT);
      SocketTimeoutException timeout =
          catchThrowableOfType(SocketTimeoutException.class, () -> pair.server().write(source));
      assertThat(timeout.bytesTransferred).isEqualTo(source.position() - 10);
      assertThat(timeout).hasMessageContaining(timeout.bytesTransferred + " bytes");
      pair.server().shutdownOutput();
      assertThat(pair.client().readToEnd(bytes.length))
          .isEqualTo(Arrays.copyOf(bytes, source.position()));
    });
    assertThat(source.hasRemaining()).isTrue();
  }

  @Test
  void anyDurationIsLegal() throws IOException {
    Pair pair = pair();
    Duration forever = ChronoUnit.FOREVER.getDuration();
    pair.server().setDeadline(forever.negated());
    pair.server().setDeadline(forever);
    pair.server().setIdleTimeout(forever);
    Computation<?> reader =
        runUntilParked(() -> assertThat(pair.server().readLine(9)).isEqualTo("ok"));
    compute(() -> pair.client().write("ok\n"));
    reader.join();
  }
}
