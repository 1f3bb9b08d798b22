package duppy.io.nio;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import duppy.api.Computation;
import duppy.api.Event;
import duppy.api.Priority;
import duppy.api.ivar.IVar;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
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
      setLimit(pair.server(), idle, SHORT);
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

  private static void setLimit(Connection connection, boolean idle, Duration limit) {
    Consumer<Duration> setter = idle ? connection::setIdleTimeout : connection::setDeadline;
    setter.accept(limit);
  }

  @ParameterizedTest
  @CsvSource({"false,false", "false,true", "true,false", "true,true"})
  void aLimitThatIsSetOrShortenedEndsAParkedReadAndWrite(boolean idle, boolean hadOne)
      throws Exception {
    Connection connection = io.connection(new Stalled());
    if (hadOne) {
      setLimit(connection, idle, NEVER);
    }
    List<Computation<?>> parked = new ArrayList<>();
    for (Steps operation : List.<Steps>of(connection::atEnd, () -> connection.write("x"))) {
      parked.add(
          runUntilParked(() ->
              assertThatThrownBy(operation::run)
                  .isInstanceOf(SocketTimeoutException.class)
                  .hasMessageContaining(idle ? "idle" : "deadline")));
    }
    Duration changed = scheduler.now();
    setLimit(connection, idle, SHORT);
    for (Computation<?> operation : parked) {
      finished(operation);
      assertThat(scheduler.now().minus(changed)).isGreaterThanOrEqualTo(SHORT);
    }
  }

  /** The change is made on the only worker, straight after the read has parked there. */
  @ParameterizedTest
  @CsvSource({"false,false", "false,true", "true,false", "true,true"})
  void aLimitThatIsExtendedOrClearedSparesAParkedRead(boolean idle, boolean cleared)
      throws Exception {
    Pair pair = pair();
    Connection server = pair.server();
    Runnable clear = idle ? server::clearIdleTimeout : server::clearDeadline;
    Steps changeAndAnswerLate =
        () -> {
          if (cleared) {
            clear.run();
          } else {
            setLimit(server, idle, NEVER);
          }
          scheduler.await(Event.delay(SHORT.multipliedBy(3)));
          pair.client().write("late\n");
        };
    compute(() -> {
      spawn(changeAndAnswerLate);
      setLimit(server, idle, SHORT.multipliedBy(2));
      assertThat(server.readLine(9)).isEqualTo("late");
    });
  }

  @Test
  void movingTheDeadlineOrRepeatingTheIdleTimeoutDoesNotRestartIt() throws Exception {
    Connection connection = io.connection(new Stalled());
    connection.setIdleTimeout(SHORT);
    scheduler.every(
        Priority.immediate(),
        Duration.ofMillis(1),
        _ -> {
          connection.setIdleTimeout(SHORT);
          connection.setDeadline(NEVER);
          connection.setDeadline(LONG);
        });
    finished(spawn(() -> assertThatThrownBy(connection::atEnd).hasMessageContaining("idle")));
  }

  @Test
  void anIdleTimeoutThatIsSetLaterDropsThePeerOfAWaitingOutbox() throws Exception {
    Stalled transport = new Stalled();
    Connection connection = io.connection(transport);
    Outbox outbox = connection.outbox(9);
    assertThat(outbox.offer(ByteBuffer.allocate(1))).isTrue();
    connection.setIdleTimeout(SHORT);
    finished(spawn(transport.closed::join));
    assertThat(outbox.failure()).containsInstanceOf(SocketTimeoutException.class);
  }

  /** Its peer neither sends nor takes anything. */
  private static final class Stalled extends Script {
    final IVar<Boolean> closed = IVar.on(Runnable::run);

    @Override
    public int read(ByteBuffer target) {
      return 0;
    }

    @Override
    public int write(ByteBuffer source) {
      return 0;
    }

    @Override
    public void close() {
      closed.fill(true);
    }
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
