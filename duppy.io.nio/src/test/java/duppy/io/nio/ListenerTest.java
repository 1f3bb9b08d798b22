package duppy.io.nio;

import static java.net.StandardSocketOptions.TCP_NODELAY;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.when;

import duppy.api.Computation;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.io.nio.internal.scheduling.Scheduling;
import duppy.io.nio.internal.socket.Acceptor;
import duppy.io.nio.internal.socket.ListeningSocket;
import java.io.IOException;
import java.net.BindException;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import org.junit.jupiter.api.Test;

class ListenerTest extends SocketFixture {
  @Test
  void aPortInUseIsNamed() throws IOException {
    Listener listener = listen();
    assertThatThrownBy(() -> io.listen(listener.address()))
        .isInstanceOf(BindException.class)
        .hasMessageContaining(":" + listener.port());
  }

  @Test
  void aCloseWakesEveryAcceptorAndFreesThePort() throws IOException {
    SocketAddress address = ANY_PORT;
    for (int round = 0; round < 50; round++) {
      Listener listener = io.listen(address);
      address = listener.address();
      Steps accept =
          () -> assertThatThrownBy(listener::accept).isInstanceOf(ClosedChannelException.class);
      List<Computation<?>> acceptors = List.of(runUntilParked(accept), runUntilParked(accept));
      listener.close();
      io.listen(address).close();
      acceptors.forEach(Computation::join);
    }
  }

  @Test
  void anAcceptTimesOutAndCanBeTriedAgain() throws IOException {
    Listener listener = closeLater(io.listen(ServerSocketChannel.open().bind(ANY_PORT)));
    compute(() -> {
      assertThatThrownBy(() -> listener.accept(SHORT)).isInstanceOf(SocketTimeoutException.class);
      Connection client = closeLater(io.connect(listener.address(), LONG));
      assertThat(closeLater(listener.accept(LONG)).remoteAddress())
          .isEqualTo(client.localAddress());
    });
  }

  @Test
  void aFailingAcceptBacksOffReportsOnceAndThenServesTheClient() throws Exception {
    ServerSocketChannel channel = closeLater(ServerSocketChannel.open()).bind(ANY_PORT);
    channel.configureBlocking(false);
    closeLater(SocketChannel.open(channel.getLocalAddress())).write(UTF_8.encode("waited\n"));
    List<Duration> attempts = new ArrayList<>();
    ListeningSocket.Clients failingAtFirst =
        () -> {
          attempts.add(scheduler.now());
          if (attempts.getLast().minus(attempts.getFirst()).toMillis() < 300) {
            throw new IOException("Too many open files");
          }
          return channel.accept();
        };
    Scheduling<?> scheduling =
        new Scheduling<>(scheduler, Priority.immediate(), Priority.threaded(9));
    Acceptor acceptor =
        new Acceptor(scheduling, new ListeningSocket(scheduler, channel, failingAtFirst, null));
    compute(() ->
        assertThat(closeLater(io.connection(acceptor.accept(null))).readLine(9))
            .isEqualTo("waited"));
    assertThat(attempts).hasSizeBetween(2, 6);
    assertThat(errors.take())
        .hasMessageContaining("Too many open files")
        .hasMessageContaining("ulimit");
  }

  @Test
  void aSocketThatCannotBeSetUpIsDroppedAlone() throws Exception {
    ServerSocketChannel channel = closeLater(ServerSocketChannel.open()).bind(ANY_PORT);
    closeLater(SocketChannel.open(channel.getLocalAddress())).write(UTF_8.encode("next\n"));
    SocketChannel closed = SocketChannel.open();
    closed.close();
    SocketChannel reset = mock(SocketChannel.class);
    when(reset.supportedOptions()).thenReturn(Set.of(TCP_NODELAY));
    when(reset.setOption(TCP_NODELAY, true)).thenThrow(new SocketException("Invalid argument"));
    Queue<SocketChannel> clients = new ArrayDeque<>(List.of(reset, closed, channel.accept()));
    Scheduling<?> scheduling =
        new Scheduling<>(scheduler, Priority.immediate(), Priority.threaded(9));
    Acceptor acceptor =
        new Acceptor(scheduling, new ListeningSocket(scheduler, channel, clients::poll, null));
    compute(() ->
        assertThat(closeLater(io.connection(acceptor.accept(null))).readLine(9)).isEqualTo("next"));
    verify(reset).close();
  }

  @Test
  void aCloseWakesAnAcceptorThatIsBackingOff() throws IOException {
    ServerSocketChannel channel = closeLater(ServerSocketChannel.open()).bind(ANY_PORT);
    // With no scheduler started, no pause can end, so only the close can release the wait.
    try (Scheduler<Priority> idle = Scheduler.standard().pool("domains:1").build()) {
      Acceptor acceptor =
          new Acceptor(
              new Scheduling<>(idle, Priority.immediate(), Priority.threaded(9)),
              new ListeningSocket(
                  idle,
                  channel,
                  () -> {
                    throw new IOException("Too many open files");
                  },
                  null));
      idle.run(Priority.immediate(), () -> acceptor.accept(null));
      assertThat(idle.dump()).contains("computation waits");
      acceptor.endPauses();
      assertThat(idle.dump()).doesNotContain("computation waits");
    }
  }
}
