package duppy.io.nio;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import duppy.api.Cancelled;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.sync.Scope;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A Threaded task's wait for a socket ends as its wait for a permit does. */
class ThreadedWaitsTest {
  private static final Priority THREADED = Priority.threaded(40);

  /** Only a wait that nothing else ends lasts this long. */
  private static final Duration PATIENCE = Duration.ofSeconds(5);

  private final CompletableFuture<Throwable> reported = new CompletableFuture<>();
  private final Scheduler<Priority> s =
      Scheduler.standard().onError((_, failure) -> reported.complete(failure)).build();
  private final CountDownLatch began = new CountDownLatch(1);
  private final CompletableFuture<Throwable> ended = new CompletableFuture<>();
  private Listener listener;

  @BeforeEach
  void listen() throws IOException {
    s.start();
    listener = Io.of(s).listen(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
  }

  @AfterEach
  void stop() throws IOException {
    s.close();
    listener.close();
  }

  private Object accept() {
    began.countDown();
    try {
      return listener.accept(PATIENCE);
    } catch (IOException failure) {
      ended.complete(failure);
      throw new UncheckedIOException(failure);
    } catch (Cancelled cancelled) {
      ended.complete(cancelled);
      throw cancelled;
    }
  }

  @Test
  void aTimeoutAroundItsCallEndsIt() {
    var caller =
        s.spawn(
            Priority.direct(10),
            () ->
                Scope.withTimeout(s, Duration.ofMillis(200), () -> s.call(THREADED, this::accept)));

    assertThatThrownBy(caller::join).hasCauseInstanceOf(TimeoutException.class);
    // On a busy machine the timeout may come before the call has begun.
    assertThat(began.getCount() == 1 || ended.join() instanceof Cancelled).isTrue();
  }

  @Test
  void anInterruptEndsIt() throws InterruptedException {
    Future<Object> task = s.executor(THREADED).submit(this::accept);
    began.await();

    task.cancel(true);

    assertThat(ended.join()).isInstanceOf(Cancelled.class);
  }

  @Test
  void aCloseThatEndsItIsReported() throws InterruptedException {
    s.submit(THREADED, () -> assertThat(accept()).isNull());
    began.await();

    s.close();

    assertThat(reported.getNow(null)).isInstanceOf(Cancelled.class);
  }
}
