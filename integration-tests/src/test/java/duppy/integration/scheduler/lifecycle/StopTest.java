package duppy.integration.scheduler.lifecycle;

import static duppy.api.Priority.direct;
import static duppy.api.Priority.immediate;
import static duppy.api.Priority.threaded;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.UnixOperatingSystemMXBean;
import duppy.api.Computation;
import duppy.api.Event;
import duppy.api.Handle;
import duppy.api.Priority;
import duppy.api.RunningTask;
import duppy.api.Scheduler;
import duppy.api.ivar.IVar;
import duppy.integration.scheduler.fixtures.BothEngines;
import java.lang.management.ManagementFactory;
import java.nio.channels.Pipe;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import org.junit.jupiter.api.Test;

class StopTest extends BothEngines {
  @Test
  void startingTwiceOrAddingAfterAStopIsAnError() {
    build(on("domains:1"));
    assertThat(s.started()).isFalse();
    s.start();
    assertThat(s.started()).isTrue();
    assertThatThrownBy(s::start).isInstanceOf(IllegalStateException.class);
    s.stop();
    s.stop();
    assertThatThrownBy(() -> s.submit(direct(0), () -> {}))
        .isInstanceOf(RejectedExecutionException.class);
    assertThatThrownBy(() -> s.run(direct(0), () -> 1))
        .isInstanceOf(RejectedExecutionException.class);
    assertThatThrownBy(() -> s.thread(direct(0), () -> {}))
        .isInstanceOf(RejectedExecutionException.class);
  }

  @Test
  void aStopLetsRunningTasksFinishDropsTheRestAndUnwindsWithoutASlot() throws Exception {
    start(on("domains:1").maxBlocking(1));
    Computation<?> parked =
        s.run(
            threaded(0),
            () -> {
              try {
                return parkForever();
              } finally {
                trace.add("unwound");
              }
            });
    Latch slotHolder = occupy(threaded(0));
    Latch worker = occupy(direct(0));
    Handle dropped = s.submit(direct(0), note("dropped"));
    Computation<?> unstarted = s.spawn(direct(0), () -> trace.add("dropped"));
    Thread stopper = Thread.ofPlatform().start(s::stop);
    assertThatThrownBy(parked::join).isInstanceOf(CancellationException.class);
    assertThatThrownBy(unstarted::join).isInstanceOf(CancellationException.class);
    assertThat(s.awaitTermination(Duration.ZERO)).isFalse();
    slotHolder.open();
    worker.open();
    stopper.join();
    assertThat(trace).containsExactly("unwound");
    assertThat(dropped.cancel()).isTrue();
    assertThat(engineThreads()).isEmpty();
  }

  @Test
  void oneUnwindingMayWaitForAnother() {
    build(on("domains:1"));
    CyclicBarrier both = new CyclicBarrier(2);
    for (int i = 0; i < 2; i++) {
      s.run(
          direct(0),
          () -> {
            try {
              return parkForever();
            } finally {
              trace.add("" + both.await());
            }
          });
    }
    s.stop();
    assertThat(trace).containsExactlyInAnyOrder("0", "1");
  }

  @Test
  void aTimedStopInterruptsAndNamesWhatIsStuck() throws Exception {
    start("domains:2");
    CountDownLatch running = new CountDownLatch(2);
    s.spawn(threaded(1), () -> sleep(running, ofMillis(100)));
    s.spawn(direct(2), () -> sleep(running, LONG));
    running.await();
    List<RunningTask<Priority>> stuck = s.stop(ofSeconds(1));
    assertThat(stuck).extracting(RunningTask::priority).containsExactly(direct(2));
    assertThat(stuck.getFirst().stack())
        .anyMatch(frame -> frame.getClassName().endsWith("StopTest"));
    assertThat(s.awaitTermination(LONG)).isTrue();
    assertThat(trace).containsExactly("finished", "interrupted");
  }

  @Test
  void aTimedStopFromInsideReturnsAtOnceAndInterruptsLater() throws Exception {
    start("domains:1");
    s.spawn(direct(0), () -> s.stop(ofMillis(10)).isEmpty() && sleep(new CountDownLatch(1), LONG));
    assertThat(s.awaitTermination(LONG)).isTrue();
    assertThat(trace).containsExactly("interrupted");
  }

  @Test
  void aTimedStopAlsoInterruptsATaskThatIsInsideRun() throws Exception {
    start("domains:1");
    CountDownLatch running = new CountDownLatch(1);
    s.submit(
        direct(0),
        () -> {
          s.run(direct(0), () -> sleep(running, LONG));
          trace.add("caller " + Thread.interrupted());
        });
    running.await();
    s.stop(Duration.ZERO);
    assertThat(s.awaitTermination(LONG)).isTrue();
    assertThat(trace).containsExactly("interrupted", "caller true");
  }

  @Test
  void callbacksThatAStopDropsStillWaitForTheTurn() throws Exception {
    start("threads:1");
    Latch holder = occupy(direct(0));
    Computation<String> cancelled = s.spawn(direct(0), () -> "never");
    cancelled.result().addCallback(_ -> {}, _ -> trace.add("callback"));
    cancelled.cancel();
    Thread stopper = Thread.ofPlatform().start(s::stop);
    until(() -> !trace.isEmpty() || anUnwinderWaits());
    trace.add("turn given up");
    holder.open();
    stopper.join();
    assertThat(trace).containsExactly("turn given up", "callback");
  }

  @Test
  void soDoCallbacksThatWentThroughAnExecutor() throws Exception {
    start("threads:1");
    Latch holder = occupy(direct(0));
    IVar<String> cell = IVar.on(s.executor(direct(0)));
    cell.addCallback(trace::add);
    cell.fill("callback");
    Thread stopper = Thread.ofPlatform().start(s::stop);
    until(() -> !trace.isEmpty() || anUnwinderWaits());
    trace.add("turn given up");
    holder.open();
    stopper.join();
    assertThat(trace).containsExactly("turn given up", "callback");
  }

  private boolean anUnwinderWaits() {
    return newThreads()
        .anyMatch(t -> t.getName().contains("unwinder") && t.getState() == Thread.State.WAITING);
  }

  private boolean sleep(CountDownLatch running, Duration time) {
    running.countDown();
    try {
      Thread.sleep(time);
      return trace.add("finished");
    } catch (InterruptedException e) {
      return trace.add("interrupted");
    }
  }

  @Test
  void aStopEndsTheBlockingWaitOfAPlainThread() {
    start("domains:1");
    s.thread(
        direct(0), () -> s.blocking(() -> s.suspend(direct(0), LONG, _ -> trace.add("waits"))));
    awaitTrace(1);
    s.stop();
    assertThat(engineThreads()).isEmpty();
  }

  @Test
  void racingStartSubmitAndStopAlwaysReturnsAndLeavesNothing() throws Exception {
    Pipe pipe = Pipe.open();
    pipe.source().configureBlocking(false);
    long descriptors = openDescriptors();
    List<String> pools =
        List.of("domains:2", "threads:2", "growing:1-2", "selective-domains:0-63,0-9");
    try (var racers = Executors.newFixedThreadPool(2)) {
      for (int round = 0; round < 1_000; round++) {
        build(on(pools.get(round % 4)));
        Scheduler<Priority> raced = s;
        Future<?> starting = racers.submit(() -> refusedOrDone(raced::start));
        Future<?> adding =
            racers.submit(() ->
                refusedOrDone(() -> {
                  raced.spawn(immediate(), () -> raced.await(Event.read(pipe.source())));
                  raced.run(threaded(0), () -> raced.call(threaded(0), () -> 1));
                  raced.submit(direct(0), raced::stop);
                }));
        if (round % 3 == 0) {
          adding.get();
        }
        raced.stop();
        starting.get();
        adding.get();
      }
    }
    assertThat(engineThreads()).isEmpty();
    assertThat(openDescriptors()).isLessThanOrEqualTo(descriptors);
    pipe.source().close();
    pipe.sink().close();
  }

  private static void refusedOrDone(Runnable action) {
    try {
      action.run();
    } catch (RejectedExecutionException | IllegalStateException refused) {
      assertThat(refused).hasMessageContaining("stopped");
    }
  }

  private static long openDescriptors() {
    return ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean unix
        ? unix.getOpenFileDescriptorCount()
        : 0;
  }
}
