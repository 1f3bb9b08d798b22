package duppy.integration.scheduler.gate;

import static duppy.api.Priority.direct;
import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.Band;
import duppy.api.Priority;
import duppy.api.Snapshot;
import duppy.api.sync.Gate;
import duppy.api.sync.Mutex;
import duppy.integration.scheduler.fixtures.RankedFixture;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Ranked threads of a flow that computes for long give way to the other flows of their gate. */
class CostlyFlowsTest extends RankedFixture {
  private static final long LONG_PIECE_NANOS = 20_000_000;

  private final AtomicInteger began = new AtomicInteger();
  private Gate gate;

  private void start(Band band) {
    start(on("domains:2").band(band));
    gate = Gate.of(s, direct(40));
  }

  private Thread enter(Object flow, Steps work) {
    return ranked(
        direct(10),
        () -> {
          try (var _ = gate.enter(flow)) {
            work.run();
          }
        });
  }

  private void teach(Object flow, Steps piece) throws InterruptedException {
    for (int i = 0; i < 4; i++) {
      enter(flow, piece).join();
    }
  }

  private void teachCostly(Object flow) throws InterruptedException {
    teach(flow, () -> compute(LONG_PIECE_NANOS));
  }

  private Steps computingUntil(AtomicBoolean over) {
    return () -> {
      began.incrementAndGet();
      while (!over.get()) {
        Thread.onSpinWait();
      }
    };
  }

  /** Returns the rank at which a piece of the flow runs, while no other does. */
  private int rankOf(Object flow) throws InterruptedException {
    AtomicBoolean over = flag();
    began.set(0);
    Thread piece = enter(flow, computingUntil(over));
    until(() -> began.get() == 1);
    int rank =
        s.snapshot().counts().stream()
            .filter(count -> count.running() > 0)
            .mapToInt(Snapshot.Count::rank)
            .max()
            .orElseThrow();
    over.set(true);
    piece.join();
    return rank;
  }

  @Test
  void aCheapFlowGoesPastAFloodThatHasEveryWorkerAndPastItsLine() throws Exception {
    start(Band.ranks(40, 49).maxWait(LONG));
    // The gate knows it well, so a piece or two that the kernel holds up do not make it costly.
    enter("quiet", () -> compute(LONG_PIECE_NANOS)).join();
    for (int i = 0; i < 3; i++) {
      teach("quiet", () -> {});
    }
    teachCostly("flood");
    AtomicBoolean over = flag();
    List<Thread> flood = new ArrayList<>();
    for (int i = 1; i <= 20; i++) {
      flood.add(enter("flood", computingUntil(over)));
      int inside = Math.min(i, 2);
      until(() -> began.get() == inside);
    }
    until(() -> s.snapshot().gates().getFirst().waiting() == 18);

    for (int i = 0; i < 20; i++) {
      enter(
              "quiet",
              () -> {
                Thread.sleep(1);
                trace.add("at " + s.currentPriority().orElseThrow().rank());
              })
          .join();
    }

    assertThat(trace).hasSize(20).containsOnly("at 40");
    assertThat(began).hasValue(2);
    over.set(true);
    joinAll(flood.toArray(Thread[]::new));
    assertThat(began).hasValue(20);
  }

  @Test
  void aFlowGivesWayOnlyWhileItIsCostlyAndKeepsItsPriority() throws Exception {
    start(Band.ranks(40, 49));
    assertThat(rankOf("flow")).isEqualTo(40);
    teachCostly("flow");
    assertThat(rankOf("flow")).isEqualTo(41);
    enter("flow", () -> assertThat(s.currentPriority()).contains(direct(40))).join();
    for (int i = 0; i < 3; i++) {
      teach("flow", () -> Thread.sleep(10));
    }
    assertThat(rankOf("flow")).isEqualTo(40);
  }

  @ParameterizedTest
  @ValueSource(strings = {"band ends", "rank is used", "no flows", "computation"})
  void nothingGivesWayWhereThatWouldChangeAnotherOrder(String reason) throws Exception {
    start(Band.ranks(40, reason.equals("band ends") ? 40 : 49));
    Object flow = reason.equals("no flows") ? null : "flow";
    teachCostly(flow);
    if (reason.equals("rank is used")) {
      ranked(direct(41), () -> {}).join();
    } else if (reason.equals("computation")) {
      s.spawn(
              direct(10),
              () -> {
                gate.enter("other").close();
                return 0;
              })
          .join();
    }
    assertThat(rankOf(flow)).isEqualTo(40);
  }

  @Test
  void ticketsWhoseClientsLeftSayNothingOfTheirFlow() throws Exception {
    start(Band.ranks(40, 49));
    teachCostly("flow");
    for (int i = 0; i < 20; i++) {
      ranked(direct(10), () -> gate.enter("flow").abandon()).join();
    }
    assertThat(rankOf("flow")).isEqualTo(41);
  }

  @Test
  void aFlowThatBlocksItsCarrierIsNotCostly() throws Exception {
    start(Band.ranks(40, 49));
    // The read of a pipe blocks in the kernel, as a look-up or a slow disk does.
    for (int i = 0; i < 4; i++) {
      Process silent = new ProcessBuilder("sleep", "0.1").start();
      enter("flow", () -> silent.getInputStream().read()).join();
    }
    assertThat(rankOf("flow")).isEqualTo(40);
  }

  @Test
  void aCostlyFlowOfWorkThatNowWaitsAllGetsIn() throws Exception {
    start(Band.ranks(40, 49).maxWait(LONG));
    teachCostly("flow");
    CountDownLatch allIn = new CountDownLatch(2_000);
    List<Thread> waiters = new ArrayList<>();
    for (int i = 0; i < 2_000; i++) {
      waiters.add(
          enter(
              "flow",
              () -> {
                allIn.countDown();
                allIn.await();
              }));
    }
    joinAll(waiters.toArray(Thread[]::new));
    assertThat(s.snapshot().gates().getFirst().admitted()).isEqualTo(2_004);
  }

  @Test
  void aFlowIsCostlyThoughItComputesInsideASecondTicket() throws Exception {
    start(Band.ranks(40, 49));
    teach(
        "flow",
        () -> {
          try (var _ = gate.enter()) {
            compute(LONG_PIECE_NANOS);
          }
        });
    assertThat(rankOf("flow")).isEqualTo(41);
  }

  @Test
  void aCheapFloodDoesNotTakeAllOfABandsShare() throws Exception {
    // A second worker could take the turn that the first has left.
    start(on("domains:1").band(Band.ranks(40, 49).maxWait(LONG).minShare(0.2)));
    gate = Gate.of(s, direct(40));
    teachCostly("costly");
    AtomicBoolean over = flag();
    AtomicInteger cheapPieces = new AtomicInteger();
    List<Thread> clients = new ArrayList<>();
    flood(direct(10), over);
    for (int i = 0; i < 16; i++) {
      clients.add(loop(direct(5), "cheap", over, counted(cheapPieces, 200_000)));
      clients.add(loop(direct(5), "costly", over, counted(began, 6_000_000)));
    }

    until(() -> cheapPieces.get() >= 100);
    int before = began.get();
    until(() -> cheapPieces.get() >= 700);
    int costlyPieces = began.get() - before;
    over.set(true);
    joinAll(clients.toArray(Thread[]::new));

    // Equal time would be 20.
    assertThat(costlyPieces).isGreaterThan(5);
  }

  @Test
  void aFloodOfCheapWorkLeavesACostlyFlowItsShare() throws Exception {
    start(Band.ranks(40, 49));
    teachCostly("costly");
    AtomicBoolean over = flag();
    AtomicInteger cheapPieces = new AtomicInteger();
    List<Thread> clients = new ArrayList<>();
    for (int i = 0; i < 16; i++) {
      clients.add(loop(direct(10), "cheap", over, afterWait(counted(cheapPieces, 1_000_000))));
      clients.add(loop(direct(10), "costly", over, afterWait(counted(began, 10_000_000))));
    }
    until(() -> cheapPieces.get() >= 1_000);
    int costlyPieces = began.get();
    over.set(true);
    joinAll(clients.toArray(Thread[]::new));

    // Equal time would be 100, equal turns 1,000, and the floor alone about 5.
    assertThat(costlyPieces).isBetween(30, 600);
  }

  @Test
  void cheapWorkBeforeTheFirstFloodHasTheAllowanceOfAllTheCores() throws Exception {
    start(on("domains:8").band(Band.ranks(40, 49)));
    gate = Gate.of(s, direct(40));
    enter("quiet", () -> compute(LONG_PIECE_NANOS)).join();
    // One core's worth, which is under a third of eight.
    for (int i = 0; i < 100; i++) {
      teach("quiet", () -> compute(1_000_000));
    }
    teachCostly("flood");
    Latch inside = latch();
    enter("flood", inside::pass);
    inside.awaitArrival();
    until(() -> s.snapshot().counts().stream().allMatch(count -> count.running() == 0));

    assertThat(rankOf("quiet")).isEqualTo(40);
  }

  private static Steps counted(AtomicInteger pieces, long nanos) {
    return () -> {
      compute(nanos);
      pieces.incrementAndGet();
    };
  }

  private static Steps afterWait(Steps piece) {
    return () -> {
      Thread.sleep(1);
      piece.run();
    };
  }

  private Thread loop(Priority from, String flow, AtomicBoolean over, Steps piece) {
    return ranked(
        from,
        () -> {
          while (!over.get()) {
            try (var _ = gate.enter(flow)) {
              piece.run();
            }
          }
        });
  }

  @Test
  void aHolderThatGivesWayInheritsTheRankOfACheapWaiter() throws Exception {
    start(Band.ranks(40, 49));
    teachCostly("flood");
    Mutex mutex = Mutex.of(s);
    CountDownLatch mayRelease = new CountDownLatch(1);
    AtomicBoolean over = flag();
    enter(
        "flood",
        () -> {
          mutex.acquire();
          began.incrementAndGet();
          mayRelease.await();
          computingUntil(over).run();
          mutex.release();
        });
    until(() -> began.get() == 1);
    Thread waiter =
        enter(
            "quiet",
            () -> {
              began.incrementAndGet();
              mutex.acquire();
              mutex.release();
            });
    until(() -> began.get() == 2);
    awaitBlocked(waiter);
    mayRelease.countDown();
    until(() -> began.get() == 3);

    assertThat(s.snapshot().counts().stream().filter(count -> count.running() > 0))
        .extracting(Snapshot.Count::rank)
        .containsExactly(40);
    over.set(true);
    waiter.join();
  }
}
