package duppy.testkit;

import static duppy.api.Priority.immediate;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import duppy.api.Computation;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.io.nio.Connection;
import duppy.io.nio.Io;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class MemoryTransportTest {
  private final VirtualScheduler<Priority> s =
      VirtualScheduler.of(Scheduler.standard().onError((_, _) -> {}), 0);
  private final MemoryTransport client = MemoryTransport.open(s, immediate());
  private final Connection server = Io.of(s).connection(client.peer());

  @BeforeEach
  void start() {
    s.start();
  }

  @AfterEach
  void stop() {
    s.close();
  }

  @Test
  void aSlowLineArrivesWhole() throws IOException {
    MemoryTransport client = MemoryTransport.open(s, immediate());
    Connection server = Io.of(s).connection(client.peer());
    client.cut(1).delay(ofSeconds(1)).send("PING\r\n");
    assertThat(s.spawn(immediate(), () -> server.readLine(80)).join()).isEqualTo("PING");
    assertThat(s.now()).isEqualTo(ofSeconds(6));
  }

  @Test
  void readsReturnThePiecesThatWereAskedFor() throws IOException {
    client.cut(1, 3, 2).send("123456789");
    client.shutdownOutput();
    List<Integer> counts = new ArrayList<>();
    for (int i = 0; i < 6; i++) {
      counts.add(client.peer().read(ByteBuffer.allocate(16)));
    }
    assertThat(counts).containsExactly(1, 3, 2, 2, 1, -1);
  }

  @Test
  void bytesUnderWayDoNotRestartAnIdleTimeout() throws IOException {
    server.setIdleTimeout(ofSeconds(5));
    Computation<String> line = s.spawn(immediate(), () -> server.readLine(80));
    s.advance(ofSeconds(3));
    client.delay(ofSeconds(3)).send("late\n");
    assertThatThrownBy(line::join).hasCauseInstanceOf(SocketTimeoutException.class);
    assertThat(s.now()).isEqualTo(ofSeconds(5));
  }

  @Test
  void aWriterWaitsForRoom() throws IOException {
    client.peer().capacity(4).cut(3);
    Computation<Boolean> writer = writing("abcdef");
    assertThat(writer.result().isDone()).isFalse();
    assertThat(client.receive()).isEqualTo("abcd");
    writer.join();
    assertThat(client.receive()).isEqualTo("ef");
    assertThat(client.receive()).isEmpty();
  }

  @Test
  void aFailureComesAfterItsBytesAndReachesBothEnds() throws IOException {
    IOException reset = new IOException("reset");
    Computation<String> reader = s.run(immediate(), () -> server.readLine(80));
    client.peer().failAfter(3, reset);
    assertThatThrownBy(writing("abcdef")::join).cause().isSameAs(reset);
    assertThatThrownBy(reader::join).cause().isSameAs(reset);
    assertThat(client.receive()).isEqualTo("abc");
    assertThatThrownBy(client::receive).isSameAs(reset);
    assertThatThrownBy(() -> client.send("x")).isSameAs(reset);
  }

  @Test
  void aCloseWakesAReaderWhoseBytesAreStillUnderWay() throws IOException {
    client.delay(ofHours(1)).send("late\n");
    Computation<String> reader = s.run(immediate(), () -> server.readLine(80));
    client.peer().close();
    assertThatThrownBy(reader::join).hasCauseInstanceOf(ClosedChannelException.class);
    assertThat(s.now()).isZero();
  }

  @Test
  void thePeerOfAClosedEndReadsTheRestAndCannotWrite() throws IOException {
    client.send("bye");
    client.close();
    assertThat(s.spawn(immediate(), () -> server.readToEnd(80)).join()).asString().isEqualTo("bye");
    assertThatThrownBy(writing("x")::join).hasCauseInstanceOf(IOException.class);
  }

  @Test
  void worksOnARealScheduler() throws IOException {
    try (Scheduler<Priority> real = Scheduler.standard().pool("domains:2").build()) {
      real.start();
      MemoryTransport end = MemoryTransport.open(real, immediate());
      Connection other = Io.of(real).connection(end.peer());
      Computation<String> line = real.run(immediate(), () -> other.readLine(80));
      end.cut(2).delay(ofMillis(1)).send("hello\n");
      assertThat(line.join()).isEqualTo("hello");
    }
  }

  @Test
  void refusesBadSettings() {
    assertThatIllegalArgumentException().isThrownBy(client::cut);
    assertThatIllegalArgumentException().isThrownBy(() -> client.cut(1, 0));
    assertThatIllegalArgumentException().isThrownBy(() -> client.delay(ofMillis(-1)));
    assertThatIllegalArgumentException().isThrownBy(() -> client.capacity(-1));
    assertThatIllegalArgumentException().isThrownBy(() -> client.failAfter(-1, new IOException()));
  }

  private Computation<Boolean> writing(String text) {
    return s.run(
        immediate(),
        () -> {
          server.write(text);
          return true;
        });
  }
}
