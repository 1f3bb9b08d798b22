package duppy.examples.computations;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import duppy.api.Computation;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.io.nio.Io;
import duppy.io.nio.Listener;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ComputationSamplesTest {
  @AutoClose
  private final Scheduler<Priority> scheduler = Scheduler.standard().pool("domains:1").build();

  @BeforeEach
  void start() {
    scheduler.start();
  }

  @Test
  void everyLetterReachesOneOfManyParkedTakers() {
    Mailbox<Integer> mailbox = new Mailbox<>(scheduler);
    List<Computation<Integer>> takers =
        Stream.generate(() -> scheduler.run(Priority.direct(1), mailbox::take)).limit(100).toList();
    List<Integer> letters = IntStream.range(0, 100).boxed().toList();

    letters.forEach(mailbox::put);

    assertThat(takers.stream().map(Computation::join)).containsExactlyInAnyOrderElementsOf(letters);
  }

  @Test
  void oneWakeUpKeepsAutosaveTryingUntilItWorks() throws Exception {
    CountDownLatch tries = new CountDownLatch(3);
    Autosave.start(
            scheduler,
            () -> {
              tries.countDown();
              return tries.getCount() == 0;
            },
            Duration.ofMillis(1))
        .wakeUp();

    assertThat(tries.await(30, SECONDS)).isTrue();
  }

  @Test
  void aCancelledHeartbeatSaysGoodbyeAndCloses() throws Exception {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    try (Listener listener = Io.of(scheduler).listen(new InetSocketAddress(loopback, 0));
        Socket peer = new Socket(loopback, listener.port())) {
      Computation<Void> heart =
          scheduler.launch(Priority.direct(4), () -> Heartbeat.beat(scheduler, listener.accept()));
      BufferedReader lines =
          new BufferedReader(new InputStreamReader(peer.getInputStream(), UTF_8));
      assertThat(lines.readLine()).isEqualTo("alive");

      heart.cancel();
      peer.shutdownOutput();

      assertThat(lines.lines().dropWhile("alive"::equals)).containsExactly("bye");
      assertThatThrownBy(heart::join).isInstanceOf(CancellationException.class);
    }
  }
}
