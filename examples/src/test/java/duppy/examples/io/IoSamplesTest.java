package duppy.examples.io;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.io.nio.Io;
import duppy.io.nio.Listener;
import duppy.io.nio.UdpSocket;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class IoSamplesTest {
  private static final InetSocketAddress ANY_PORT =
      new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

  @AutoClose
  private final Scheduler<Priority> scheduler = Scheduler.standard().pool("domains:1").build();

  @BeforeEach
  void start() {
    scheduler.start();
  }

  @Test
  void aSlowCommandLeavesTheOnlyWorkerToOtherClients() throws Exception {
    CountDownLatch began = new CountDownLatch(1);
    CompletableFuture<String> outcome = new CompletableFuture<>();
    int port =
        serve(() -> {
          began.countDown();
          return outcome.get();
        });
    try (BufferedReader slow = type(port, "backup\r\nquit\r\n")) {
      began.await();
      try (BufferedReader quick = type(port, "  PING \nwhat\nquit\n")) {
        assertThat(quick.lines()).containsExactly("pong", "Commands: ping, backup, quit");
      } finally {
        outcome.complete("saved");
      }
      assertThat(slow.lines()).containsExactly("saved");
    }
  }

  @Test
  void aFailedCommandAndAnEndlessLineAreExplained() throws Exception {
    int port =
        serve(() -> {
          throw new IOException("disk full");
        });
    try (BufferedReader replies = type(port, "backup\n" + "x".repeat(1024))) {
      assertThat(replies.lines())
          .containsExactly("Failed: disk full", "A line may be 1024 bytes at most.");
    }
  }

  @Test
  void aPlayerHearsEveryTickAndItsMovesCount() throws Exception {
    try (UdpSocket socket = Io.of(scheduler).udp(ANY_PORT);
        DatagramSocket player = new DatagramSocket(ANY_PORT)) {
      for (String move : List.of("right", "Right\r\n", "dance", "left", "right")) {
        player.send(new DatagramPacket(move.getBytes(UTF_8), move.length(), socket.address()));
      }
      GameLoop.start(scheduler, socket);

      for (int tick = 1; tick <= 5; tick++) {
        DatagramPacket state = new DatagramPacket(new byte[64], 64);
        player.receive(state);
        assertThat(new String(state.getData(), 0, state.getLength(), UTF_8))
            .isEqualTo(tick + " 2\n");
      }
      scheduler.stop();
    }
  }

  @Test
  void aChildsOutputAndErrorsAreRead() {
    assertThat(shell("echo one; echo two >&2; cat", Duration.ofMinutes(1))).isEqualTo("one\ntwo\n");
  }

  @Test
  void aChildThatFailsFloodsOrHangsIsReportedAndEnded() {
    assertThatThrownBy(() -> shell("exit 3", Duration.ofMinutes(1)))
        .hasMessageContaining("status 3");
    assertThatThrownBy(() -> shell("yes", Duration.ofMinutes(1))).hasMessageContaining("more than");
    assertThatThrownBy(() -> shell("exec sleep 100", Duration.ofMillis(50)))
        .hasMessageContaining("in time");

    // The read of a child that still lived would outlast this.
    assertThat(scheduler.stop(Duration.ofSeconds(30))).isEmpty();
  }

  private String shell(String script, Duration timeout) {
    Callable<byte[]> output = () -> ChildOutput.of(scheduler, List.of("sh", "-c", script), timeout);
    return new String(scheduler.spawn(Priority.direct(20), output).join(), UTF_8);
  }

  private int serve(Callable<String> backup) throws IOException {
    Listener listener = Io.of(scheduler).listen(ANY_PORT);
    new CommandServer(scheduler, backup).start(listener);
    return listener.port();
  }

  private static BufferedReader type(int port, String text) throws IOException {
    Socket socket = new Socket(ANY_PORT.getAddress(), port);
    socket.getOutputStream().write(text.getBytes(UTF_8));
    return new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
  }
}
