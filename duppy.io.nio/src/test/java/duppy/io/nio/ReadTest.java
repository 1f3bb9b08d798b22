package duppy.io.nio;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import duppy.api.Computation;
import duppy.api.Priority;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReadTest extends SocketFixture {
  @Test
  void whatFollowsOneReadIsThereForTheNext() throws IOException {
    Connection connection = io.connection(new Script("héllo\r\n\n123--4", "56xyz"));
    assertThat(connection.readLine(8)).isEqualTo("héllo");
    assertThat(connection.readLine(1)).isEmpty();
    assertThat(connection.readUntil(Marker.of("--"), 5)).asString(UTF_8).isEqualTo("123");
    assertThat(connection.readBytes(3)).asString(UTF_8).isEqualTo("456");
    assertThat(connection.inputStream().read()).isEqualTo('x');
    assertThat(connection.atEnd()).isFalse();
    assertThat(connection.readToEnd(2)).asString(UTF_8).isEqualTo("yz");
    assertThat(connection.atEnd()).isTrue();
    assertThat(connection.read(ByteBuffer.allocate(1))).isEqualTo(-1);
    assertThat(connection.inputStream().read()).isEqualTo(-1);
  }

  @Test
  void theFourFailuresAreDistinctAndLoseNothing() {
    IOException broken = new IOException("broken");
    Connection connection =
        io.connection(new Script("ab", Script.PAUSE, Script.PAUSE, "c", broken, "d"));
    connection.setIdleTimeout(Duration.ofMillis(1));
    compute(() -> {
      assertThatThrownBy(() -> connection.readLine(9)).isInstanceOf(SocketTimeoutException.class);
      assertThatThrownBy(() -> connection.readBytes(9)).isSameAs(broken);
      assertThatThrownBy(() -> connection.readToEnd(3)).isInstanceOf(TooLongException.class);
      assertThatThrownBy(() -> connection.readBytes(5)).isInstanceOf(EOFException.class);
      assertThat(connection.readBytes(connection.buffered())).asString(UTF_8).isEqualTo("abcd");
    });
  }

  @Test
  void aMebibyteWithNoMarkerIsTooLongForAnEightKibibyteReader() throws IOException {
    Pair pair = pair();
    Computation<?> flood = spawn(() -> pair.client().write(new byte[1 << 20]));
    compute(() -> {
      assertThatThrownBy(() -> pair.server().readUntil(Marker.of("\r\n\r\n"), 8192))
          .isInstanceOf(TooLongException.class)
          .hasMessageContaining("8192");
      assertThat(pair.server().buffered()).isBetween(8192, 2 * 8192);
      assertThat(pair.server().readBytes(1 << 20)).hasSize(1 << 20);
    });
    flood.join();
  }

  @Test
  void sizesOutsideTheLimitsAreRefused() {
    Connection connection = io.connection(new Script("a"));
    assertThatIllegalArgumentException().isThrownBy(() -> connection.readBytes(-1));
    assertThatIllegalArgumentException().isThrownBy(() -> connection.readLine(Integer.MAX_VALUE));
    assertThatIllegalArgumentException().isThrownBy(() -> connection.setIdleTimeout(Duration.ZERO));
  }

  @Test
  void aCancelledReadLeavesItsBytes() {
    Connection connection = io.connection(new Script("half", Script.PAUSE, " more\n"));
    Computation<?> reader = runUntilParked(() -> connection.readLine(99));
    reader.cancel();
    assertThatThrownBy(reader::join).isInstanceOf(CancellationException.class);
    compute(() -> assertThat(connection.readLine(99)).isEqualTo("half more"));
  }

  @Test
  void aReadThatMustWaitOutsideAComputationSaysSo() throws IOException {
    Connection connection = pair().server();
    assertThatIllegalStateException()
        .isThrownBy(() -> connection.readLine(9))
        .withMessageContaining("blocking");
  }

  @Test
  void theJdksParsersWorkThroughTheStreamViews() throws IOException {
    Pair pair = pair();
    Computation<?> reader =
        runUntilParked(() -> {
          DataInputStream in = new DataInputStream(pair.server().inputStream());
          assertThat(in.readInt()).isEqualTo(-42);
          assertThat(in.readUTF()).isEqualTo("grüß");
          assertThat(in.readAllBytes()).isEqualTo(noise(300_000));
        });
    compute(() -> {
      try (DataOutputStream out = new DataOutputStream(pair.client().outputStream())) {
        out.writeInt(-42);
        out.writeUTF("grüß");
        out.write(noise(300_000));
      }
    });
    reader.join();
  }

  @ParameterizedTest
  @ValueSource(strings = {"line", "buffer", "byte", "write"})
  void aConnectionThatIsAlwaysReadyLetsATickRunAndCanBeCancelled(String operation)
      throws Exception {
    CountDownLatch busy = new CountDownLatch(1);
    Connection connection =
        io.connection(
            new Script() {
              @Override
              public int read(ByteBuffer target) {
                target.put((byte) '\n');
                return 1;
              }
            });
    Computation<?> hog =
        spawn(() -> {
          while (true) {
            switch (operation) {
              case "line" -> connection.readLine(9);
              case "buffer" -> connection.read(ByteBuffer.allocate(512));
              case "byte" -> assertThat(connection.inputStream().read()).isEqualTo('\n');
              default -> connection.write("x");
            }
            busy.countDown();
          }
        });
    busy.await();
    CountDownLatch ticks = new CountDownLatch(3);
    scheduler.every(Priority.direct(0), Duration.ofMillis(1), _ -> ticks.countDown());
    ticks.await();
    assertThat(hog.cancel()).isTrue();
    assertThatThrownBy(hog::join).isInstanceOf(CancellationException.class);
  }
}
