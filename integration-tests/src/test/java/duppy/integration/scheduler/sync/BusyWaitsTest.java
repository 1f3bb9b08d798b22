package duppy.integration.scheduler.sync;

import static duppy.api.Priority.direct;
import static duppy.api.Priority.threaded;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import duppy.api.Cancelled;
import duppy.api.ivar.IVar;
import duppy.api.sync.Channel;
import duppy.api.sync.Mutex;
import duppy.api.sync.Permits;
import duppy.api.sync.Scope;
import duppy.integration.scheduler.fixtures.EachCaller;
import duppy.io.nio.Connection;
import duppy.io.nio.Io;
import duppy.io.nio.Listener;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A call that may wait does the same whether or not it has to. */
@Timeout(20)
class BusyWaitsTest extends EachCaller {
  /** Each can be repeated for ever, and never has to wait. */
  private List<Runnable> waits() {
    Channel<String> channel = Channel.bounded(s, 2);
    Permits permits = Permits.of(s, Integer.MAX_VALUE);
    return List.of(
        () -> {
          channel.trySend("ready");
          channel.receive();
        },
        () -> Channel.<String>bounded(s, 1).send("message"),
        () -> Channel.<String>bounded(s, 1).trySend("message", LONG),
        permits::acquire,
        () -> permits.tryAcquire(LONG),
        () -> Mutex.of(s).acquire(),
        () -> Mutex.of(s).tryAcquire(LONG));
  }

  private static boolean repeat(Runnable wait) {
    while (true) {
      wait.run();
    }
  }

  @Test
  void aTimeoutEndsALoopOfWaitsThatNeedNotPark() {
    start("domains:2");
    for (Runnable wait : waits()) {
      assertThat(begin(() -> Scope.withTimeout(s, ofMillis(5), () -> repeat(wait))).failure())
          .isInstanceOf(TimeoutException.class);
      assertThatThrownBy(() -> Scope.withTimeout(s, ofMillis(5), () -> repeat(wait)))
          .isInstanceOf(TimeoutException.class);
    }
  }

  @Test
  void soDoesACancel() throws Exception {
    start("domains:2");
    for (Runnable wait : waits()) {
      CountDownLatch began = new CountDownLatch(1);
      Caller<Boolean> caller =
          begin(() -> {
            began.countDown();
            return repeat(wait);
          });
      began.await();
      caller.cancel();
      assertThat(caller.failure()).isInstanceOf(Cancelled.class);
    }
  }

  @Test
  void aThreadedTaskBlocksForAPermitOrACell() {
    start("domains:1");
    Permits permits = Permits.of(s, 0);
    IVar<String> cell = IVar.on(Runnable::run);
    Caller<String> caller =
        begin(() ->
            s.call(
                threaded(10),
                () -> {
                  trace.add("began");
                  permits.acquire();
                  return cell.join();
                }));
    awaitTrace(1);
    s.schedule(direct(0), ofMillis(20), permits::release);
    s.schedule(direct(0), ofMillis(40), () -> cell.fill("filled"));
    assertThat(caller.value()).isEqualTo("filled");
  }

  @Test
  void soItDoesForASocket() throws Exception {
    start("domains:1");
    Io io = Io.of(s);
    try (Listener listener =
        io.listen(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))) {
      Future<String> line =
          s.executor(threaded(10))
              .submit(() -> {
                try (Connection client = io.connect(listener.address(), LONG)) {
                  return client.readLine(100);
                }
              });
      begin(() -> {
        try (Connection accepted = listener.accept()) {
          s.reschedule(direct(10), ofMillis(20));
          accepted.write("late\n");
          return true;
        }
      });
      assertThat(line.get()).isEqualTo("late");
    }
  }

  @Test
  void aDirectTaskIsRefusedEvenWhenItWouldNotWait() {
    start("domains:1");
    Stream<Future<?>> tasks = waits().stream().map(s.executor(direct(0))::submit);
    assertThat(tasks)
        .allSatisfy(
            task -> assertThatThrownBy(task::get).hasCauseInstanceOf(IllegalStateException.class));
  }
}
