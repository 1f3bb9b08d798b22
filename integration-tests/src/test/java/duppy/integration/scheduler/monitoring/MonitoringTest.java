package duppy.integration.scheduler.monitoring;

import static duppy.api.Priority.direct;
import static duppy.api.Priority.immediate;
import static duppy.api.Priority.threaded;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.Event;
import duppy.api.Execution;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.SchedulerMXBean;
import duppy.api.Snapshot;
import duppy.api.Stall;
import duppy.integration.scheduler.fixtures.BothEngines;
import duppy.integration.scheduler.fixtures.CapturedLog;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import javax.management.JMX;
import javax.management.ObjectName;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MonitoringTest extends BothEngines {
  private static boolean hasFrame(List<StackTraceElement> stack, String method) {
    return stack.stream().anyMatch(frame -> frame.getMethodName().equals(method));
  }

  private static boolean heldUpAt(Latch latch) {
    return latch.pass();
  }

  /** Passes over the reports of bodies that were merely slow to get a core. */
  private Stall<Priority> stallOf(Priority priority) throws InterruptedException {
    Stall<Priority> stall = stalls.take();
    return stall.priority().equals(priority) ? stall : stallOf(priority);
  }

  @Test
  void aSnapshotCountsByClassAndRank() {
    start(on("domains:1").maxBlocking(1));
    s.run(direct(4), this::parkForever);
    s.schedule(direct(4), LONG, () -> {});
    occupy(threaded(7));
    occupy(direct(1));
    s.submit(threaded(7), () -> {});
    s.submit(immediate(), () -> {});
    s.submit(immediate(), () -> {}).cancel();
    assertThat(s.snapshot().pool()).isEqualTo("domains");
    assertThat(s.snapshot().counts())
        .containsExactly(
            new Snapshot.Count(Execution.IMMEDIATE, 0, 1, 0, 0),
            new Snapshot.Count(Execution.DIRECT, 1, 0, 0, 1),
            new Snapshot.Count(Execution.DIRECT, 4, 0, 2, 0),
            new Snapshot.Count(Execution.THREADED, 7, 1, 0, 1));
    assertThat(s.dump())
        .contains("1 of 1 slots in use", "direct(1) on duppy-", "direct(4) timer is due in")
        .containsPattern(
            "direct\\(4\\) computation waits for \\[delay\\(PT24H\\)]\n *at .*parkForever");
  }

  @Test
  void latenessShowsHowLongARankWaited() {
    start("domains:1");
    Latch worker = occupy(direct(0));
    s.submit(direct(9), note("ran"));
    Duration submitted = s.now();
    until(() -> s.now().minus(submitted).toMillis() >= 21);
    worker.open();
    awaitTrace(1);
    Snapshot.Lateness lateness = s.snapshot().lateness().get(9);
    assertThat(lateness.samples()).isEqualTo(1);
    assertThat(lateness.p50()).isBetween(ofMillis(20), s.now()).isEqualTo(lateness.max());
  }

  @Test
  void samplingCanBeTurnedOff() {
    start(on("domains:1").sampleLateness(false));
    runOne(direct(0));
    assertThat(s.snapshot().lateness()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"domains:1", "threads:2"})
  void aStallHasThePriorityAndTheComputationsOwnStack(String pool) throws Exception {
    start(on(pool).stallAfter(ofMillis(200)));
    Latch latch = latch();
    s.spawn(direct(3), () -> heldUpAt(latch));
    Stall<Priority> stall = stallOf(direct(3));
    assertThat(stall.kind()).isEqualTo(Stall.Kind.WORKER);
    assertThat(stall.duration()).isGreaterThanOrEqualTo(ofMillis(200));
    assertThat(hasFrame(stall.stack(), "heldUpAt")).isTrue();
  }

  @Test
  void unlockedDoesNotHideAHeldWorker() throws Exception {
    start(on("domains:1").stallAfter(ofMillis(20)));
    Latch latch = latch();
    s.submit(direct(3), () -> s.unlocked(latch::pass));
    assertThat(stalls.poll(10, TimeUnit.SECONDS)).extracting(Stall::priority).isEqualTo(direct(3));
  }

  @Test
  void anExhaustedBudgetNamesTheSlotHolders() throws Exception {
    start(on("domains:1").maxBlocking(2).stallAfter(ofMillis(30)));
    occupy(threaded(1));
    occupy(threaded(1));
    s.submit(threaded(2), () -> {});
    Stall<Priority> stall = stallOf(threaded(1));
    assertThat(stall.kind()).isEqualTo(Stall.Kind.BUDGET);
    assertThat(stall.holders())
        .hasSize(2)
        .allMatch(holder -> holder.thread().contains("auxiliary"));
  }

  @Test
  void aLockHeldAcrossAParkShowsInTheStallReport() throws Exception {
    start(on("domains:1").stallAfter(ofMillis(200)));
    ReentrantLock lock = new ReentrantLock();
    s.run(direct(0), () -> holding(lock, this::parkForever));
    s.spawn(direct(1), () -> holding(lock, () -> true));
    assertThat(hasFrame(stallOf(direct(1)).stack(), "lock")).isTrue();
  }

  private static boolean holding(ReentrantLock lock, BooleanSupplier body) {
    lock.lock();
    try {
      return body.getAsBoolean();
    } finally {
      lock.unlock();
    }
  }

  @Test
  void theDefaultWarningSaysHowToReclassifyAndIsRateLimited() throws Exception {
    try (CapturedLog log = new CapturedLog()) {
      start(Scheduler.standard().pool("domains:2").stallAfter(ofMillis(100)));
      Latch latch = latch();
      s.submit(direct(3), latch::pass);
      s.submit(direct(3), latch::pass);
      assertThat(log.records.take().getMessage()).contains("direct(3)", "THREADED", "call(");
      latch.open();
      s.stop();
      assertThat(log.records).isEmpty();
    }
  }

  @Test
  void theLogHearsOfStartGrowthAndStopOnTheReporterThread() {
    Consumer<String> log = line -> trace.add(Thread.currentThread().getName() + ": " + line);
    start(on("growing:1-2").growAfter(ofMillis(5)).log(log));
    Latch first = occupy(direct(0));
    runOne(direct(0));
    awaitTrace(2);
    first.open();
    s.stop();
    assertThat(trace).allMatch(line -> line.contains("reporter"));
    assertThat(String.join("\n", trace))
        .containsSubsequence("starts 1 worker", "grew to 2", "stops");
  }

  @Test
  void theMxBeanIsThereFromStartToStop() throws Exception {
    var server = ManagementFactory.getPlatformMBeanServer();
    ObjectName name = new ObjectName("duppy:type=Scheduler,name=" + ObjectName.quote("a,b=c"));
    start(on("domains:2").mxBean("a,b=c"));
    runOne(direct(5));
    s.schedule(threaded(8), LONG, () -> {});
    SchedulerMXBean bean = JMX.newMXBeanProxy(server, name, SchedulerMXBean.class);
    assertThat(bean.getWorkers()).isEqualTo(2);
    assertThat(bean.getEngine()).isEqualTo(engine);
    assertThat(bean.getCounts()).contains(new Snapshot.Count(Execution.THREADED, 8, 0, 1, 0));
    assertThat(bean.getLatenessP99Nanos()).containsOnlyKeys(5);
    assertThat(bean.dump()).contains("threaded(8)");
    s.stop();
    assertThat(server.isRegistered(name)).isFalse();
  }

  @Test
  void flightRecorderGetsRunsParksStallsAndGrowth(@TempDir Path folder) throws Exception {
    Path file = folder.resolve("duppy.jfr");
    try (Recording recording = new Recording()) {
      recording.enable("duppy.TaskRun").withoutThreshold();
      recording.enable("duppy.Park").withoutThreshold();
      recording.start();
      start(on("growing:1-2").flightRecorder().growAfter(ofMillis(5)).stallAfter(ofMillis(20)));
      Latch stuck = occupy(direct(2));
      s.spawn(direct(6), () -> s.await(Event.delay(ofMillis(1)))).join();
      stallOf(direct(2));
      stuck.open();
      s.stop();
      recording.dump(file);
    }
    List<String> events =
        RecordingFile.readAllEvents(file).stream()
            .filter(event -> event.getEventType().getName().startsWith("duppy."))
            .map(e ->
                e.getEventType().getName()
                    + " "
                    + e.getString(e.hasField("pool") ? "pool" : "priority"))
            .toList();
    assertThat(events)
        .contains(
            "duppy.TaskRun direct(2)",
            "duppy.Park direct(6)",
            "duppy.Stall direct(2)",
            "duppy.Growth growing");
  }
}
