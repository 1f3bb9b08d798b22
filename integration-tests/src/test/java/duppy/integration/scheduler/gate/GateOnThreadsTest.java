package duppy.integration.scheduler.gate;

import static duppy.api.Priority.direct;
import static duppy.api.Priority.threaded;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import duppy.api.Band;
import duppy.api.Cancelled;
import duppy.api.SchedulerMXBean;
import duppy.api.Snapshot;
import duppy.api.sync.Gate;
import duppy.api.sync.Gate.Refused;
import duppy.api.sync.Gate.Ticket;
import duppy.api.sync.Mutex;
import duppy.api.sync.Permits;
import duppy.integration.scheduler.fixtures.RankedFixture;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import javax.management.JMX;
import javax.management.ObjectName;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The gate with ranked, plain virtual and platform threads, in real time. */
class GateOnThreadsTest extends RankedFixture {
  private static final Band BAND = Band.ranks(40, 49);

  private Gate bulk;

  private void start(String pool, Band band) {
    start(on(pool).band(band).mxBean("gates").flightRecorder());
    bulk = Gate.of(s, direct(40));
  }

  private ThreadFactory threads(String kind) {
    return switch (kind) {
      case "ranked" -> s.threadFactory(direct(10));
      case "virtual" -> Thread.ofVirtual().factory();
      default -> Thread.ofPlatform().daemon().factory();
    };
  }

  /** Starts a thread that notes a refusal's reason. */
  private Thread enter(String kind, Object flow, Steps work) {
    Thread thread =
        threads(kind)
            .newThread(
                unchecked(() -> {
                  try (var _ = bulk.enter(flow)) {
                    work.run();
                  } catch (Refused refused) {
                    trace.add(refused.reason().name());
                  }
                }));
    thread.setUncaughtExceptionHandler((_, failure) -> errors.add(failure));
    thread.start();
    return thread;
  }

  private Snapshot.GateCount counts() {
    return s.snapshot().gates().getFirst();
  }

  private Steps spinningUntil(AtomicBoolean over) {
    return () -> {
      while (!over.get()) {
        Thread.onSpinWait();
      }
    };
  }

  @ParameterizedTest
  @CsvSource({
    "ranked, domains:2",
    "ranked, growing:1-4",
    "virtual, domains:2",
    "virtual, threads:2",
    "platform, domains:2"
  })
  void ofABurstExactlyTheLimitGetsIn(String kind, String pool) throws Exception {
    start(pool, BAND.maxPending(4).maxWait(LONG));
    for (int round = 0; round < 20; round++) {
      CountDownLatch mayLeave = new CountDownLatch(1);
      List<Thread> burst = new ArrayList<>();
      for (int i = 0; i < 32; i++) {
        burst.add(enter(kind, null, mayLeave::await));
      }
      until(() -> trace.size() + counts().inside() >= 32);
      assertThat(trace).hasSize(28).containsOnly("FULL");
      mayLeave.countDown();
      joinAll(burst.toArray(Thread[]::new));
      trace.clear();
    }
    assertThat(s.snapshot().bands().getFirst().pending()).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"ranked", "virtual"})
  void thoseThatComputeKeepOthersOutUntilTheyWait(String kind) throws Exception {
    start("domains:2", BAND.maxWait(LONG));
    AtomicBoolean over = flag();
    CountDownLatch mayLeave = new CountDownLatch(1);
    AtomicInteger began = new AtomicInteger();
    Steps work =
        () -> {
          began.incrementAndGet();
          spinningUntil(over).run();
          mayLeave.await();
        };
    for (int i = 1; i <= 2; i++) {
      int expected = i;
      enter(kind, null, work);
      until(() -> began.get() == expected);
    }
    for (int i = 0; i < 100; i++) {
      enter(kind, null, work);
    }
    until(() -> counts().waiting() == 100);
    // More urgent work of the same kind still finds a carrier.
    Thread urgent = threads(kind).newThread(note("urgent"));
    urgent.start();
    urgent.join();
    assertThat(began).hasValue(2);
    over.set(true);
    until(() -> began.get() == 102);
    mayLeave.countDown();
    until(() -> counts().inside() == 0);
  }

  @ParameterizedTest
  @CsvSource({"platform, true", "virtual, false"})
  void otherPlainThreadsAreNotHeldBackByTheCores(String kind, boolean hasMaxWait) throws Exception {
    start("domains:1", hasMaxWait ? BAND.maxWait(LONG) : BAND);
    AtomicBoolean over = flag();
    Thread busy = enter(hasMaxWait ? kind : "platform", null, spinningUntil(over));
    until(() -> counts().inside() == 1);
    enter(kind, null, () -> over.set(true));
    busy.join();
    assertThat(trace).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"virtual", "platform"})
  void aPlainThreadWaitsForTheBandsBacklog(String kind) throws Exception {
    start("domains:1", BAND);
    Latch busy = occupy(direct(0));
    s.submit(direct(40), note("backlog"));
    Thread waiter = enter(kind, null, note("entered")::run);
    until(() -> counts().waiting() == 1);
    busy.open();
    waiter.join();
    awaitTrace(2);
    assertThat(trace).containsExactlyInAnyOrder("backlog", "entered");
  }

  @ParameterizedTest
  @ValueSource(strings = {"ranked", "virtual", "platform"})
  void aWaiterIsRefusedAtItsBoundOrAStopAndLeavesAtAnInterrupt(String kind) throws Exception {
    start("domains:1", BAND.maxWait(LONG));
    spin(direct(40));
    // What is ready now keeps every kind of caller out.
    AtomicBoolean over = flag();
    flood(direct(40), over);
    Thread hasty =
        threads(kind)
            .newThread(
                () -> trace.add(catchThrowable(() -> bulk.enter(null, ofMillis(20))).getMessage()));
    hasty.start();
    hasty.join();
    assertThat(trace).singleElement().asString().contains("PT0.02S", "patience");
    Thread interrupted = enter(kind, null, () -> {});
    Thread stopped = enter(kind, null, () -> {});
    until(() -> counts().waiting() == 2);
    interrupted.interrupt();
    assertThat(errors.take()).isInstanceOf(Cancelled.class);
    s.stop();
    stopped.join();
    assertThat(trace).endsWith("DRAINING");
    assertThat(catchThrowableOfType(Refused.class, bulk::enter)).hasMessageContaining("stopped");
  }

  @Test
  void aStretchThatEntersInPlaceIsPreemptedAtItsNewRank() throws Exception {
    start("domains:1", BAND);
    AtomicBoolean over = flag();
    Thread busy = enter("ranked", null, spinningUntil(over));
    until(() -> counts().inside() == 1);
    ranked(direct(20), () -> trace.add("" + s.snapshot().counts())).join();
    over.set(true);
    busy.join();
    assertThat(trace.getFirst()).contains("rank=40, ready=0, waiting=0, running=1");
  }

  @Test
  void aFloodDelaysAnotherFlowByAPieceOfItsWork() throws Exception {
    start("domains:1", BAND.maxWait(LONG));
    AtomicBoolean over = flag();
    enter("ranked", "flood", spinningUntil(over));
    until(() -> counts().inside() == 1);
    for (int i = 0; i < 200; i++) {
      enter("ranked", "flood", note("flood")::run);
    }
    until(() -> counts().waiting() == 200);
    enter("ranked", "quiet", note("quiet")::run);
    until(() -> counts().waiting() == 201);
    over.set(true);
    awaitTrace(201);
    assertThat(trace.indexOf("quiet")).isLessThanOrEqualTo(1);
  }

  @Test
  void permitsAndMutexesSeeAnOutsideThreadsTicket() throws Exception {
    start("domains:2", BAND);
    Permits permits = Permits.of(s, 0);
    Mutex mutex = Mutex.of(s);
    mutex.acquire();
    Steps takeBoth =
        () -> {
          permits.acquire();
          mutex.acquire();
          trace.add("" + s.currentPriority().orElseThrow());
          mutex.release();
        };
    waitingTask(threaded(50), takeBoth);
    Thread outside = awaitBlocked(enter("platform", null, takeBoth));
    until(() -> counts().waitingForPermits() == 1);
    permits.release();
    until(() -> counts().waitingForPermits() == 0);
    permits.release();
    until(() -> s.dump().split("wanted by", -1).length == 3);
    mutex.release();
    outside.join();
    awaitTrace(2);
    assertThat(trace).containsExactly("direct(40)", "threaded(50)");
  }

  @Test
  void aTaskThatHoldsTheSlotDoesNotWaitBehindThoseWhoNeedIt() throws Exception {
    start(on("domains:2").maxBlocking(1).band(BAND.maxWait(LONG)));
    Gate slow = Gate.of(s, threaded(40));
    Latch mayEnter = latch();
    s.submit(
        threaded(50),
        () -> {
          mayEnter.pass();
          slow.enter().close();
        });
    mayEnter.awaitArrival();
    Thread waiter = ranked(direct(10), () -> slow.enter().close());
    until(() -> counts().waiting() == 1);
    mayEnter.open();
    waiter.join();
    assertThat(counts().admitted()).isEqualTo(2);
  }

  @Test
  void aTasksTicketDoesNotPassToTheNextTaskOfItsThread() {
    start("domains:1", BAND);
    Ticket ticket = bulk.enter();
    ticket.detach();
    s.submit(direct(1), ticket::attach);
    s.submit(direct(2), () -> trace.add("" + s.currentPriority().orElseThrow()));
    awaitTrace(1);
    ticket.close();
    assertThat(trace).containsExactly("direct(2)");
  }

  @Test
  void aFirstSliceOnItsCallersThreadTakesAPlace() {
    start("domains:1", BAND);
    s.run(
            direct(40),
            () -> {
              try (var _ = bulk.enter()) {
                return trace.add(s.dump());
              }
            })
        .join();
    assertThat(trace.getFirst()).contains("worker-0");
  }

  @Test
  void aDrainTakesTheNewWorkOfAThreadThatIsInside() throws Exception {
    start("domains:1", BAND);
    CompletableFuture<Boolean> drained;
    try (var _ = bulk.enter()) {
      drained = CompletableFuture.supplyAsync(() -> s.drain(LONG));
      until(() -> !s.admits(direct(0)));
      runOne(direct(40));
    }
    assertThat(drained.get()).isTrue();
  }

  @Test
  void aKeyThatChangesOrBreaksLaterHarmsNothing() {
    start("domains:1", BAND);
    List<Object> parts = new ArrayList<>(List.of("a"));
    Ticket ticket = bulk.enter(parts.subList(0, 1));
    parts.add("Its view now throws from every method.");
    assertThat(counts().heaviestFlows()).hasSize(1);
    ticket.close();
    assertThat(counts().inside()).isZero();
    assertThat(counts().heaviestFlows()).isEmpty();
  }

  @Test
  void aFlowsKeyIsForgottenWithItsLastTicket() {
    start("domains:1", BAND);
    Object key = new Object();
    WeakReference<Object> weak = new WeakReference<>(key);
    bulk.enter(key).close();
    key = null;
    awaitCollection(weak);
    assertThat(counts().heaviestFlows()).isEmpty();
  }

  @Test
  void everyViewShowsTheWaitsTheRefusalsAndTheFlows(@TempDir Path folder) throws Exception {
    start("domains:1", BAND.maxPending(3));
    String tenant = "a\nb" + "c".repeat(1_000);
    String shown = "a?b" + "c".repeat(97) + "...";
    Permits none = Permits.of(s, 0);
    Semaphore mayLeave = new Semaphore(0);
    Path file = folder.resolve("gates.jfr");
    try (Recording recording = new Recording();
        Ticket held = bulk.enter("light")) {
      held.detach();
      recording.enable("duppy.GateCounts").with("period", "endChunk");
      recording.start();
      enter("ranked", tenant, none::acquire);
      enter("ranked", tenant, mayLeave::acquire);
      until(() -> counts().inside() == 3 && counts().waitingForPermits() == 1);
      enter("ranked", tenant, () -> {}).join();
      Thread job = ranked(direct(10), () -> bulk.enterWhenFree(tenant).close());
      until(() -> counts().waiting() == 1 && s.dump().contains("waits for the gate of direct(40)"));
      var name = new ObjectName("duppy:type=Scheduler,name=gates");
      var server = ManagementFactory.getPlatformMBeanServer();
      Snapshot.GateCount seen =
          JMX.newMXBeanProxy(server, name, SchedulerMXBean.class).getGates().getFirst();
      assertThat(seen.refusedFull()).isOne();
      assertThat(seen.oldestWaitNanos()).isPositive().isLessThan(seen.oldestPermitWaitNanos());
      assertThat(seen.heaviestFlows())
          .containsExactly(
              new Snapshot.FlowCount(shown, 3, 0), new Snapshot.FlowCount("light", 1, 0));
      assertThat(s.dump())
          .contains("gates of ranks 40 to 49: 3 inside, 1 waiting", "1 waiting for permits")
          .contains("refused: 1 full, 0 waited too long", "flow \"" + shown + "\": 3 pending");
      recording.stop();
      recording.dump(file);
      none.release();
      mayLeave.release();
      job.join();
    }
    assertThat(RecordingFile.readAllEvents(file))
        .anyMatch(event ->
            event.getEventType().getName().equals("duppy.Refusal")
                && event.getString("flow").equals(shown)
                && event.getString("reason").equals("FULL"))
        .anyMatch(event ->
            event.getEventType().getName().equals("duppy.GateCounts")
                && event.getLong("waitingForPermits") == 1
                && event.getString("heaviestFlows").contains(shown));
  }
}
