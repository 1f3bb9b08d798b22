package duppy.io.nio;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import duppy.api.Computation;
import duppy.api.Priority;
import duppy.api.Scheduler;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NameLookupTest extends SocketFixture {
  private final Semaphore entered = new Semaphore(0);
  private final Semaphore release = new Semaphore(0);
  private int port;

  @BeforeEach
  void openAPort() throws IOException {
    port = listen().port();
  }

  @AfterEach
  void releaseAll() {
    release.release(10_000);
  }

  private void hang() {
    entered.release();
    release.acquireUninterruptibly();
  }

  private void awaitHanging(int count) throws InterruptedException {
    assertThat(entered.tryAcquire(count, 20, SECONDS)).isTrue();
  }

  private String nameAfter(Runnable action) {
    return TestResolver.nameOf(() -> {
      action.run();
      return Stream.of(ANY_PORT.getAddress());
    });
  }

  /** Returns once the connect has parked. */
  private Computation<Boolean> connect(Scheduler<Priority> on, int rank, String name) {
    return on.run(
        Priority.direct(rank), asCallable(() -> Io.of(on).connect(name, port, NEVER).close()));
  }

  private void assertTimesOut(String name, Duration timeout) {
    compute(() ->
        assertThatThrownBy(() -> io.connect(name, port, timeout))
            .isInstanceOf(SocketTimeoutException.class)
            .hasMessageContaining(name + ":" + port));
  }

  private void fillTheBudget() throws InterruptedException {
    for (int slot = 0; slot < 64; slot++) {
      scheduler.submit(Priority.threaded(20), this::hang);
    }
    awaitHanging(64);
  }

  @Test
  void anUrgentCallersLookUpTakesTheNextFreeSlot() throws Exception {
    fillTheBudget();
    List<String> order = new CopyOnWriteArrayList<>();
    for (int queued = 0; queued < 10; queued++) {
      scheduler.submit(Priority.threaded(20), this::hang);
    }
    for (int queued = 0; queued < 300; queued++) {
      connect(scheduler, 40, nameAfter(() -> order.add("bulk")));
    }
    Computation<?> urgent = connect(scheduler, 0, nameAfter(() -> order.add("urgent")));
    release.release();
    finished(urgent);
    assertThat(order).containsExactly("urgent");
  }

  @ParameterizedTest
  @CsvSource({"domains,64", "domains:1,1", "threads:1,64", "threads,64", "growing,64"})
  void hungLookUpsLeaveRoomForThreadedWorkAndOtherNames(String pool, int slots) throws Exception {
    Scheduler<Priority> own = start(Scheduler.standard().pool(pool).maxBlocking(slots));
    List<Computation<?>> hung = new ArrayList<>();
    for (int count = 0; count < 70; count++) {
      String name = nameAfter(this::hang);
      hung.add(
          own.spawn(Priority.direct(9), () -> closeLater(Io.of(own).connect(name, port, NEVER))));
    }
    awaitHanging(70);
    CompletableFuture<Boolean> ran = new CompletableFuture<>();
    own.submit(Priority.threaded(63), () -> ran.complete(true));
    assertThat(ran.get(20, SECONDS)).isTrue();
    finished(connect(own, 63, TestResolver.nameOf("127.0.0.1")));
    release.release(70);
    hung.forEach(Computation::join);
    own.stop();
    assertThat(own.snapshot().slots()).isLessThanOrEqualTo(slots);
  }

  @Test
  void pastTheLimitACallerWaitsForALookUpToEndOrForItsDeadline() throws Exception {
    for (int count = 0; count < 256; count++) {
      connect(scheduler, 9, nameAfter(this::hang));
    }
    awaitHanging(256);
    assertTimesOut(TestResolver.nameOf("127.0.0.1"), SHORT);
    Computation<?> waiting = connect(scheduler, 9, TestResolver.nameOf("127.0.0.1"));
    release.release();
    finished(waiting);
  }

  @Test
  void callersOfOneNameShareALookUpThatOutlivesTheFirstOfThem() throws Exception {
    String name = nameAfter(this::hang);
    Computation<?> first = connect(scheduler, 9, name);
    awaitHanging(1);
    first.cancel();
    List<Computation<?>> callers = new ArrayList<>();
    for (int count = 0; count < 100; count++) {
      callers.add(connect(scheduler, 9, name));
    }
    assertTimesOut(name, SHORT);
    assertThat(entered.availablePermits()).isZero();
    release.release();
    callers.forEach(Computation::join);
  }

  @Test
  void anUnknownNameIsNamedWithItsPort() {
    String name =
        TestResolver.nameOf(() -> {
          throw new UnknownHostException("Name or service not known");
        });
    compute(() ->
        assertThatThrownBy(() -> io.connect(name, port, LONG))
            .isInstanceOf(UnknownHostException.class)
            .hasMessageContaining(name + ":" + port));
  }

  @Test
  void aLookUpThatTimesOutWaitingForASlotLeavesNothingQueued() throws Exception {
    fillTheBudget();
    assertTimesOut(TestResolver.nameOf("127.0.0.1"), SHORT);
    assertThat(scheduler.snapshot().ready()).isZero();
  }

  @Test
  void aCallerThatBlocksInTheOnlySlotLooksUpAndKeepsItsTimeout() throws Exception {
    Scheduler<Priority> own = start(Scheduler.standard().pool("domains:1").maxBlocking(1));
    Steps steps =
        () -> {
          Io.of(own).connect(TestResolver.nameOf("127.0.0.1"), port, LONG).close();
          assertThatThrownBy(() -> Io.of(own).connect(nameAfter(this::hang), port, SHORT))
              .isInstanceOf(SocketTimeoutException.class);
        };
    finished(own.spawn(Priority.threaded(9), () -> own.blocking(asCallable(steps)::call)));
  }

  @ParameterizedTest
  @CsvSource({
    "domains:1,false",
    "domains:1,true",
    "threads:1,false",
    "threads:1,true",
    "growing,false",
    "growing,true",
    "'selective-domains:0-7,8-63',false",
    "'selective-domains:0-7,8-63',true"
  })
  void aHungLookUpHoldsUpNeitherAStopNorTheJvm(String pool, boolean blocking) throws Exception {
    Scheduler<Priority> own = start(Scheduler.standard().pool(pool));
    CompletableFuture<Thread> resolver = new CompletableFuture<>();
    String name =
        nameAfter(() -> {
          resolver.complete(Thread.currentThread());
          hang();
        });
    Callable<Boolean> connect = asCallable(() -> Io.of(own).connect(name, port, NEVER).close());
    Computation<Boolean> caller =
        own.spawn(Priority.threaded(9), blocking ? () -> own.blocking(connect::call) : connect);
    awaitHanging(1);

    assertThat(own.stop(Duration.ofSeconds(2))).isEmpty();

    assertThat(own.awaitTermination(Duration.ZERO)).isTrue();
    assertThat(caller.result().isDone()).isTrue();
    assertThat(resolver.get().isDaemon()).isTrue();
  }
}
