package duppy.integration.sockets;

import static duppy.api.Priority.immediate;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import duppy.api.Computation;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.io.nio.Connection;
import duppy.io.nio.Io;
import duppy.io.nio.Outbox;
import duppy.testkit.MemoryTransport;
import duppy.testkit.VirtualScheduler;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** {@code Outbox.awaitWritten}, over a transport that takes ten bytes at a time. */
class AwaitWrittenTest {
  @AutoClose
  private final VirtualScheduler<Priority> s =
      VirtualScheduler.of(Scheduler.standard().onError((_, _) -> {}), 0);

  private final MemoryTransport client = MemoryTransport.open(s, immediate());
  private final Connection server = Io.of(s).connection(client.peer().capacity(10));
  private final Outbox outbox = server.outbox(1_000);

  @BeforeEach
  void start() {
    s.start();
  }

  private Computation<?> offerAndWait(int bytes) {
    outbox.offer(ByteBuffer.allocate(bytes));
    Computation<?> waiter = s.launch(immediate(), outbox::awaitWritten);
    s.runUntilIdle();
    return waiter;
  }

  private void takeTen() throws IOException {
    assertThat(client.receive()).hasSize(10);
    s.runUntilIdle();
  }

  @Test
  void itWaitsForWhatWasOfferedBeforeItAndForNothingLater() throws IOException {
    Computation<?> waiter = offerAndWait(30);
    for (int i = 0; i < 20; i++) {
      outbox.offer(ByteBuffer.allocate(0));
    }
    outbox.offer(ByteBuffer.allocate(100));
    takeTen();
    assertThat(waiter.result().isDone()).isFalse();
    takeTen();
    waiter.join();
    assertThat(outbox.pending()).isEqualTo(100);
  }

  @Test
  void withNothingToWaitForItWorksAnywhere() throws IOException {
    outbox.offer(ByteBuffer.allocate(10));
    outbox.awaitWritten();
    assertThat(client.receive()).hasSize(10);
  }

  @Test
  void afterAFinishItWaitsForTheEndOfTheStream() throws IOException {
    outbox.offer(ByteBuffer.allocate(20));
    outbox.finish();
    Computation<?> waiter = offerAndWait(0);
    assertThat(waiter.result().isDone()).isFalse();
    takeTen();
    waiter.join();
    takeTen();
    assertThat(client.read(ByteBuffer.allocate(1))).isEqualTo(-1);
  }

  @Test
  void aDropFailsIt() {
    server.setIdleTimeout(ofSeconds(5));
    assertThatThrownBy(offerAndWait(30)::join).hasRootCauseInstanceOf(SocketTimeoutException.class);
  }

  @Test
  void aCloseFailsIt() throws IOException {
    Computation<?> waiter = offerAndWait(30);
    server.close();
    assertThatThrownBy(waiter::join).hasCauseInstanceOf(ClosedChannelException.class);
  }
}
