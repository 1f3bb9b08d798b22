package duppy.integration.scheduler.ranked;

import static duppy.api.Priority.direct;
import static duppy.api.Priority.threaded;
import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.Band;
import duppy.api.SchedulerMXBean;
import duppy.integration.scheduler.fixtures.RankedFixture;
import java.lang.management.ManagementFactory;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import javax.management.JMX;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Bands and checkpoints on the real clock, with ranked threads and over JMX. */
class BandsOfThreadsTest extends RankedFixture {
  private static final Band BULK = Band.ranks(40, 63);

  @Test
  void aRankedThreadCountsWhereItIsAndIsNeverRefused() throws Exception {
    start(on("domains:2").band(BULK.maxPending(1)).mxBean("bands"));
    Latch latch = latch();
    Steps request =
        () -> {
          trace.add("admits " + s.admits(direct(40)));
          s.reschedule(direct(40));
          latch.pass();
        };
    Thread first = ranked(direct(8), request);
    latch.awaitArrival();
    Thread second = ranked(direct(8), request);
    latch.awaitArrival();
    Thread third = waiting(threaded(50), latch::pass);
    SchedulerMXBean bean =
        JMX.newMXBeanProxy(
            ManagementFactory.getPlatformMBeanServer(),
            new ObjectName("duppy:type=Scheduler,name=bands"),
            SchedulerMXBean.class);
    assertThat(trace).containsExactly("admits true", "admits false");
    assertThat(bean.getBands())
        .singleElement()
        .extracting("from", "to", "pending", "refused")
        .containsExactly(40, 63, 3L, 0L);
    latch.open();
    joinAll(first, second, third);
    until(() -> s.admits(direct(40)));
  }

  @Test
  void aTaskThatWaitsBehindAThreadOfItsCappedBandDoesNotKeepItFromRunning() {
    start(on("domains:1").band(BULK.maxBlocking(1)));
    Lock lock = new ReentrantLock();
    RankedLivenessTest.Guard guard = RankedLivenessTest.Guard.of(lock);
    lock.lock();
    try {
      waiting(threaded(40), () -> guard.hold(() -> trace.add("thread")));
      waitingTask(threaded(41), () -> guard.hold(() -> trace.add("task")));
    } finally {
      lock.unlock();
    }
    awaitTrace(2);
    assertThat(trace).containsExactly("thread", "task");
  }

  @ParameterizedTest
  @ValueSource(strings = {"domains:1", "domains:2", "threads:2"})
  void aShareKeepsDirectAndThreadedWorkGoingUnderFloods(String pool) {
    start(on(pool).maxBlocking(2).band(BULK.minShare(0.1)));
    flood(direct(0), flag());
    AtomicLong direct = flood(direct(40), flag());
    until(() -> direct.get() > 100);
    start(on(pool).maxBlocking(2).band(BULK.minShare(0.1)));
    flood(threaded(0), flag());
    AtomicLong threaded = flood(threaded(40), flag());
    until(() -> threaded.get() > 100);
    assertThat(s.snapshot().bands().getFirst().share()).isPositive();
  }

  @Test
  void aRankedThreadStepsAsideAtACheckpointAndEndsAtOneWhenInterrupted() throws Exception {
    start("domains:1");
    Thread loop =
        ranked(
            direct(40),
            () -> {
              s.submit(direct(0), note("urgent"));
              s.checkpoint();
              trace.add("went on");
              while (true) {
                s.checkpoint();
              }
            });
    awaitTrace(2);
    loop.interrupt();
    loop.join();
    assertThat(trace).containsExactly("urgent", "went on");
  }
}
