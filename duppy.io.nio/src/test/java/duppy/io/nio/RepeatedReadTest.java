package duppy.io.nio;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import duppy.api.Computation;
import duppy.api.Event;
import duppy.api.Execution;
import duppy.api.Priority;
import duppy.api.internal.engine.Engine;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.net.SocketTimeoutException;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A reader that has emptied its socket waits before it reads, and keeps one timer throughout. */
class RepeatedReadTest extends SocketFixture {
  private static Callable<String> inInitializer;

  private static final class Pinned {
    static final String LINE;

    static {
      try {
        LINE = inInitializer.call();
      } catch (Exception failure) {
        throw new AssertionError(failure);
      }
    }
  }

  /** Leaves the server with a short read behind it, and with its wait made. */
  private void exchange(Pair pair) throws IOException {
    for (int i = 0; i < 3; i++) {
      spawn(() -> pair.client().write("ping\n"));
      assertThat(pair.server().readLine(9)).isEqualTo("ping");
    }
  }

  @Test
  void aPeerThatKeepsTalkingOutlivesItsIdleTimeoutAndASilentOneDoesNot() throws IOException {
    Pair pair = pair();
    pair.server().setIdleTimeout(SHORT);
    compute(() -> {
      Duration end = scheduler.now().plus(SHORT.multipliedBy(4));
      while (scheduler.now().compareTo(end) < 0) {
        exchange(pair);
      }
      Duration silentFrom = scheduler.now();
      assertThatThrownBy(() -> pair.server().readLine(9))
          .isInstanceOf(SocketTimeoutException.class);
      assertThat(scheduler.now().minus(silentFrom)).isGreaterThanOrEqualTo(SHORT);
      exchange(pair);
    });
  }

  @ParameterizedTest
  @ValueSource(strings = {"close", "end", "cancel", "clear"})
  void itsTimerDoesNotKeepTheSocketOfAReaderThatHasLeft(String how) throws IOException {
    WeakReference<SocketChannel> socket = useAndClose(how);
    // The worker lets go of what it ran last.
    compute(() -> {});
    System.gc();
    assertThat(socket.get()).isNull();
  }

  private WeakReference<SocketChannel> useAndClose(String how) throws IOException {
    Listener listener = listen();
    SocketChannel socket = SocketChannel.open(listener.address());
    Pair pair = new Pair(scheduler.blocking(listener::accept), io.connection(io.transport(socket)));
    pair.server().setIdleTimeout(NEVER);
    compute(() -> exchange(pair));
    switch (how) {
      case "close" -> pair.server().close();
      case "clear" -> pair.server().clearIdleTimeout();
      case "end" -> {
        pair.client().close();
        compute(() -> assertThat(pair.server().atEnd()).isTrue());
      }
      default -> {
        Computation<Boolean> reader = runUntilParked(pair.server()::atEnd);
        reader.cancel();
        assertThatThrownBy(reader::join).isInstanceOf(CancellationException.class);
      }
    }
    scheduler.closeChannel(socket);
    pair.client().close();
    return new WeakReference<>(socket);
  }

  @Test
  void codeThatCannotParkStillReadsWhatIsThere() throws IOException {
    Pair pair = pair();
    compute(() -> {
      exchange(pair);
      pair.client().write("pinned\n");
      inInitializer = () -> pair.server().readLine(9);
      assertThat(Pinned.LINE).isEqualTo("pinned");
      pair.client().write("blocking\n");
      assertThat(scheduler.blocking(() -> pair.server().readLine(9))).isEqualTo("blocking");
      exchange(pair);
      pair.client().write("plain\n");
    });
    assertThat(pair.server().readLine(9)).isEqualTo("plain");
  }

  @Test
  void aCancelledComputationStillReadsWhatIsThere() throws Exception {
    Pair pair = pair();
    compute(() -> exchange(pair));
    pair.client().write("bye\n");
    CompletableFuture<String> lastLine = new CompletableFuture<>();
    runUntilParked(
            () -> {
              try {
                scheduler.await(Event.delay(NEVER));
              } finally {
                lastLine.complete(pair.server().readLine(9));
              }
            })
        .cancel();
    assertThat(lastLine.get(20, TimeUnit.SECONDS)).isEqualTo("bye");
  }

  @Test
  void eachReaderGoesOnAtItsOwnPriority() throws IOException {
    Pair pair = pair();
    for (Priority priority :
        List.of(
            Priority.direct(3), Priority.direct(3), Priority.threaded(9), Priority.immediate())) {
      Callable<Boolean> onWorker =
          () -> {
            exchange(pair);
            assertThat(scheduler.currentPriority()).contains(priority);
            return Engine.supportOf(scheduler).holdsWorker();
          };
      assertThat(scheduler.spawn(priority, onWorker).join())
          .isEqualTo(priority.execution() != Execution.THREADED);
    }
  }

  @Test
  void aShorterTimeoutReachesAReaderThatIsWaiting() throws Exception {
    Pair pair = pair();
    pair.server().setIdleTimeout(NEVER);
    compute(() -> exchange(pair));
    Computation<Boolean> reader =
        runUntilParked(() ->
            assertThatThrownBy(pair.server()::atEnd).isInstanceOf(SocketTimeoutException.class));
    pair.server().setIdleTimeout(SHORT);
    assertThat(finished(reader)).isTrue();
  }
}
