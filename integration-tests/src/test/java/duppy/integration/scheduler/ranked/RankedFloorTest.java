package duppy.integration.scheduler.ranked;

import static duppy.api.Priority.direct;
import static duppy.api.Priority.threaded;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import duppy.api.Event;
import duppy.api.Priority;
import duppy.api.sync.Scope;
import duppy.integration.scheduler.fixtures.EachCaller;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** While ranked threads exist, nothing starves. A task of the flood takes 20 µs or more. */
@Timeout(20)
class RankedFloorTest extends RankedLoadFixture {
  private static final Priority FLOOD = direct(20);

  @BeforeEach
  void startOneWorker() {
    start(on("domains:1").maxBlocking(1));
  }

  @Test
  void aThreadATaskAndAComputationFillTheQueueThatAnUrgentThreadWaitsOn() throws Exception {
    flood(FLOOD, flag());
    fillQueueFrom(BULK);
  }

  @Test
  void workThatIsStarvedOfSlotsFillsItToo() throws Exception {
    flood(threaded(20), flag());
    fillQueueFrom(threaded(40));
  }

  private void fillQueueFrom(Priority starved) throws InterruptedException {
    BlockingQueue<String> queue = new LinkedBlockingQueue<>();
    Thread urgent =
        waiting(URGENT, () -> trace.addAll(List.of(queue.take(), queue.take(), queue.take())));
    ranked(starved, () -> queue.add("thread"));
    s.submit(starved, () -> queue.add("task"));
    s.spawn(starved, () -> queue.add("computation"));
    urgent.join();
    assertThat(trace).containsExactlyInAnyOrder("thread", "task", "computation");
  }

  @Test
  void aStarvedThreadWritesToTheSocketThatAnUrgentOneReads() throws Exception {
    try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        Socket client = new Socket(server.getInetAddress(), server.getLocalPort());
        Socket accepted = server.accept()) {
      flood(FLOOD, flag());
      ranked(BULK, () -> accepted.getOutputStream().write(7));
      ranked(URGENT, () -> trace.add("read " + client.getInputStream().read())).join();
    }
    assertThat(trace).containsExactly("read 7");
  }

  @Test
  void idleThreadsDoNotLengthenTheWaitForAStarvedResult() throws Exception {
    int count = 100_000;
    CountDownLatch begun = new CountDownLatch(count);
    Steps rest =
        () -> {
          begun.countDown();
          LockSupport.park();
        };
    List<Thread> idle = Stream.generate(() -> ranked(URGENT, rest)).limit(count).toList();
    begun.await();
    AtomicLong tasks = flood(FLOOD, flag());
    int passed = riseDuring(tasks::intValue, () -> s.executor(BULK).submit(() -> "result").get());
    idle.forEach(LockSupport::unpark);
    joinAll(idle.toArray(Thread[]::new));
    assertThat(passed).isLessThan(30_000);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aScopeThatTimesOutEndsThoughItsForkIsStarved(boolean forkBegins) throws Exception {
    Scope.Owner<Priority, Boolean> owner =
        forks -> {
          Latch begun = latch();
          forks.launch(
              BULK,
              () -> {
                begun.open();
                s.await(Event.delay(LONG));
              });
          if (forkBegins) {
            begun.pass();
          }
          flood(FLOOD, flag());
          return EachCaller.sleepForever();
        };
    Steps timedOut = () -> Scope.withTimeout(s, ofMillis(50), () -> Scope.run(s, owner));
    CompletableFuture<Throwable> thrown = new CompletableFuture<>();
    ranked(URGENT, () -> thrown.complete(catchThrowable(timedOut::run)));
    assertThat(thrown.get()).isInstanceOf(TimeoutException.class);
  }

  @Test
  void theOldestStarvedJobGoesFirstWhateverItsRank() {
    AtomicLong tasks = flood(FLOOD, flag());
    for (int rank : List.of(60, 40, 50)) {
      ranked(direct(rank), () -> trace.add("rank " + rank));
      long before = tasks.get();
      until(() -> tasks.get() > before + 500);
    }
    awaitTrace(3);
    assertThat(trace).containsExactly("rank 60", "rank 40", "rank 50");
  }

  @Test
  void withoutRankedThreadsRankStaysStrict() {
    AtomicLong tasks = flood(FLOOD, flag());
    s.submit(BULK, note("bulk"));
    until(() -> tasks.get() > 20_000);
    assertThat(trace).isEmpty();
  }
}
