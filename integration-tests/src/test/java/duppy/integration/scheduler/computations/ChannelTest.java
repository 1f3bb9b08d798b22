package duppy.integration.scheduler.computations;

import static duppy.api.Priority.direct;
import static duppy.api.Priority.immediate;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import duppy.api.Computation;
import duppy.api.Event;
import duppy.api.Priority;
import duppy.api.Task;
import duppy.integration.scheduler.fixtures.BothEngines;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.nio.channels.ServerSocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ChannelTest extends BothEngines {
  private final List<Pipe> pipes = new ArrayList<>();

  private Pipe pipe() throws IOException {
    Pipe pipe = Pipe.open();
    pipe.source().configureBlocking(false);
    pipes.add(pipe);
    return pipe;
  }

  private static void send(Pipe pipe) throws IOException {
    pipe.sink().write(ByteBuffer.allocate(1));
  }

  private Computation<List<Event>> reader(Pipe pipe) {
    return s.spawn(immediate(), () -> s.await(Event.read(pipe.source()), Event.delay(LONG)));
  }

  @AfterEach
  void closePipes() throws IOException {
    for (Pipe pipe : pipes) {
      pipe.source().close();
      pipe.sink().close();
    }
  }

  @Test
  void everyWaiterOfAChannelWakes() throws Exception {
    start("domains:2");
    Pipe pipe = pipe();
    List<Computation<List<Event>>> readers = List.of(reader(pipe), reader(pipe), reader(pipe));
    awaitWaiting(3);
    send(pipe);
    readers.forEach(each -> assertThat(each.join()).containsExactly(Event.read(pipe.source())));
  }

  @Test
  void bytesThatAreThereWhenTheTimeoutComesAreReportedWithIt() throws Exception {
    start("domains:2");
    Pipe pipe = pipe();
    send(pipe);
    Event[] events = {Event.delay(Duration.ZERO), Event.read(pipe.source())};
    assertThat(s.spawn(direct(0), () -> s.await(events)).join()).containsExactly(events);
  }

  @Test
  void aClosedChannelWakesItsWaiterAndNobodyElse() throws Exception {
    start("domains:2");
    Pipe throughScheduler = pipe();
    Pipe behindItsBack = pipe();
    Computation<?> first = reader(throughScheduler);
    Computation<?> second = reader(behindItsBack);
    reader(pipe());
    awaitWaiting(3);
    s.closeChannel(throughScheduler.source());
    first.join();
    behindItsBack.source().close();
    second.join();
    assertThat(reader(throughScheduler).join())
        .containsExactly(Event.read(throughScheduler.source()));
    assertThat(s.snapshot().waiting()).isEqualTo(1);
  }

  @Test
  void aPortIsFreeWhenCloseChannelReturns() throws Exception {
    start("domains:2");
    InetSocketAddress address = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    for (int i = 0; i < 50; i++) {
      ServerSocketChannel server = ServerSocketChannel.open().bind(address);
      address = (InetSocketAddress) server.getLocalAddress();
      server.configureBlocking(false);
      s.run(immediate(), () -> s.await(Event.accept(server)));
      s.closeChannel(server);
      assertThat(server.isRegistered()).isFalse();
    }
  }

  @Test
  void theSocketsOfAStuckWorkerAreServedByAnother() throws Exception {
    start("domains:2");
    List<Computation<?>> readers = new ArrayList<>();
    for (int i = 0; i < 32; i++) {
      readers.add(reader(pipe()));
    }
    awaitWaiting(32);
    occupy(direct(0));
    for (Pipe pipe : pipes) {
      send(pipe);
    }
    readers.forEach(each -> assertThat(each.join()).isNotNull());
  }

  @Test
  void aFloodOfTasksDoesNotKeepSocketsFromBeingPolled() throws Exception {
    start("domains:1");
    Pipe pipe = pipe();
    Computation<?> reader = reader(pipe);
    awaitWaiting(1);
    s.spawn(
        direct(0),
        () -> {
          while (true) {
            s.reschedule(direct(0));
          }
        });
    send(pipe);
    assertThat(reader.join()).isNotNull();
  }

  @Test
  void aBlockingWaitNeedsNoWorker() throws Exception {
    build(on("domains:1"));
    Pipe pipe = pipe();
    send(pipe);
    Event read = Event.read(pipe.source());
    assertThat(s.blocking(() -> s.await(read))).containsExactly(read);
    s.start();
    Pipe later = pipe();
    Latch inside = latch();
    inside.open();
    Computation<?> onTheOnlyWorker =
        s.spawn(
            direct(0),
            () -> s.blocking(() -> inside.pass() ? s.await(Event.read(later.source())) : null));
    inside.awaitArrival();
    send(later);
    assertThat(onTheOnlyWorker.join()).isNotNull();
  }

  @Test
  void aBlockingModeChannelFailsWhereTheTaskIsAdded() throws Exception {
    start("domains:1");
    Task<Priority> task =
        Task.of(direct(0), List.of(Event.delay(LONG), Event.write(pipe().sink())), _ -> List.of());
    assertThatThrownBy(() -> s.add(task)).hasMessageContaining("configureBlocking(false)");
    assertThat(s.snapshot().waiting()).isZero();
    assertThatThrownBy(() -> Event.accept(pipe().source())).hasMessageContaining("never be ready");
  }
}
