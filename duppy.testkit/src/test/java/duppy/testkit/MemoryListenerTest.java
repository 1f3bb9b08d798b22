package duppy.testkit;

import static duppy.api.Priority.immediate;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import duppy.api.Computation;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.io.nio.Connection;
import duppy.io.nio.Io;
import duppy.io.nio.Listener;
import java.io.IOException;
import java.net.ConnectException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.Test;

class MemoryListenerTest {
  private static void greet(Connection client) throws IOException {
    try (client) {
      client.write("Hello, " + client.readLine(80));
    }
  }

  @Test
  void anAcceptLoopServesItsClientsUntilTheClose() throws IOException {
    try (var s = VirtualScheduler.standard()) {
      s.start();
      MemoryListener clients = MemoryListener.open(s, immediate());
      Listener listener = Io.of(s).listener(clients);
      MemoryTransport early = clients.connect();
      early.send("Ann\n");
      Computation<?> loop =
          s.launch(
              immediate(),
              () ->
                  assertThatThrownBy(
                          () -> {
                            while (true) {
                              Connection client = listener.accept();
                              s.launch(immediate(), () -> greet(client));
                            }
                          })
                      .isInstanceOf(ClosedChannelException.class));
      s.runUntilIdle();
      MemoryTransport late = clients.connect();
      late.send("Bob\n");
      s.runUntilIdle();
      assertThat(early.receive()).isEqualTo("Hello, Ann");
      assertThat(late.receive()).isEqualTo("Hello, Bob");

      MemoryTransport neverAccepted = clients.connect();
      listener.close();
      loop.join();
      assertThat(neverAccepted.read(ByteBuffer.allocate(1))).isEqualTo(-1);
      assertThatThrownBy(clients::connect).isInstanceOf(ConnectException.class);
    }
  }

  @Test
  void aRankedThreadOfARealSchedulerAcceptsFromIt() throws Exception {
    try (Scheduler<Priority> s = Scheduler.standard().pool("domains:1").build()) {
      s.start();
      MemoryListener clients = MemoryListener.open(s, immediate());
      Listener listener = Io.of(s).listener(clients);
      try (var threads = Executors.newThreadPerTaskExecutor(s.threadFactory(immediate()))) {
        var line = threads.submit(() -> listener.accept().readLine(80));
        clients.connect().send("Ann\n");
        assertThat(line.get()).isEqualTo("Ann");
      }
    }
  }
}
