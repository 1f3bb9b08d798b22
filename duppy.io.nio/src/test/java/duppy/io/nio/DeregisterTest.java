package duppy.io.nio;

import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.Computation;
import duppy.api.Event;
import duppy.api.Priority;
import duppy.api.Scheduler;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DeregisterTest extends SocketFixture {
  private SocketChannel channel;
  private SocketChannel peer;

  @BeforeEach
  void connect() throws IOException {
    try (ServerSocketChannel listener = ServerSocketChannel.open().bind(ANY_PORT)) {
      peer = closeLater(SocketChannel.open(listener.getLocalAddress()));
      channel = closeLater(listener.accept());
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"domains:2", "threads:2", "growing:1-2"})
  void aChannelThatTwoSchedulersWaitedForSwitchesModesAgainAndAgain(String pool) throws Exception {
    Scheduler<Priority> other = start(Scheduler.standard().pool(pool));
    for (int round = 0; round < 50; round++) {
      channel.configureBlocking(false);
      List<Computation<List<Event>>> waits =
          List.of(awaitInput(scheduler), awaitInput(other), awaitInput(other));
      assertThat(waits).noneMatch(wait -> wait.result().isDone());
      peer.write(ByteBuffer.allocate(1));
      for (Computation<?> wait : waits) {
        finished(wait);
      }
      Io.deregister(channel);
      channel.configureBlocking(true);
      assertThat(channel.read(ByteBuffer.allocate(9))).isOne();
    }
  }

  @Test
  void aWaitThatHasBegunEnds() throws Exception {
    channel.configureBlocking(false);
    Computation<?> wait = awaitInput(scheduler);
    // The only worker has set the wait up by the time it runs this.
    compute(() -> Io.deregister(channel));
    finished(wait);
  }

  @Test
  void aCloseAfterwardsReachesThePeer() throws Exception {
    channel.configureBlocking(false);
    compute(() -> scheduler.await(Event.read(channel), Event.delay(SHORT)));
    Io.deregister(channel);
    channel.configureBlocking(true).close();
    assertThat(peer.read(ByteBuffer.allocate(1))).isEqualTo(-1);
  }

  private Computation<List<Event>> awaitInput(Scheduler<Priority> on) {
    return on.run(Priority.immediate(), () -> on.await(Event.read(channel)));
  }
}
