package duppy.integration.scheduler.gate;

import static duppy.api.Priority.direct;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.Computation;
import duppy.api.Execution;
import duppy.api.Priority;
import duppy.api.sync.Gate;
import duppy.api.sync.Mutex;
import duppy.api.sync.Permits;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Who goes in next, and who is refused. */
class GateOrderTest extends VirtualGateFixture {
  @Test
  void theNextGoesInWhenNothingOfItsRankIsReady() {
    start(1, BAND);
    for (String name : new String[] {"a", "b", "c"}) {
      request(
          name,
          null,
          () -> {
            slicing(3).run();
            trace.add(name + " ends");
          });
    }
    s.advance(ofMillis(9));
    assertThat(trace).containsExactly("a", "a ends", "b", "b ends", "c", "c ends");
    assertNothingIsCounted();
  }

  @Test
  void workThatWaitsLeavesItsPlaceToTheNext() {
    start(1, BAND.maxWait(ofMillis(1)));
    IntStream.range(0, 500).forEach(i -> request("in", i, sleeping(100)));
    s.runUntilIdle();
    assertThat(trace).hasSize(500).containsOnly("in");
  }

  @Test
  void withNoBacklogEnteringAndLeavingLetNothingElseRun() {
    start(1, BAND);
    s.launch(
        ARRIVAL,
        () -> {
          s.submit(direct(41), () -> trace.add("less urgent"));
          try (var _ = gate.enter(null, ZERO)) {
            s.submit(direct(0), () -> trace.add("urgent"));
          }
          trace.add("left");
        });
    s.runUntilIdle();
    assertThat(trace).containsExactly("left", "urgent", "less urgent");
  }

  @Test
  void exactlyAsManyGetInAsTheBandAllows() {
    start(2, BAND.maxPending(4));
    IntStream.range(0, 32).forEach(_ -> request("r", null, sleeping(10)));
    s.advance(ofMillis(20));
    assertThat(trace).filteredOn("r"::equals).hasSize(4);
    assertThat(trace).filteredOn("r FULL at 0"::equals).hasSize(28);
    assertThat(s.snapshot().bands().getFirst().refused()).isEqualTo(28);
    assertNothingIsCounted();
  }

  @Test
  void theWaitEndsAtTheShorterOfMaxWaitAndPatience() {
    start(1, BAND.maxWait(ofMillis(50)));
    request("long", null, slicing(200));
    requestBy("patient", () -> gate.enter(null, ofSeconds(9)), () -> {});
    requestBy("hasty", () -> gate.enter(null, ofMillis(20)), () -> {});
    requestBy("job", () -> gate.enterWhenFree(null), () -> {});
    s.advance(ofMillis(200));
    assertThat(trace)
        .containsExactly(
            "long", "hasty WAITED_TOO_LONG at 20", "patient WAITED_TOO_LONG at 50", "job");
    assertNothingIsCounted();
  }

  @Test
  void theNewestGoFirstOnlyWhileTheBandIsRefusing() {
    start(1, BAND.maxWait(ofMillis(50)));
    request("long", null, slicing(60));
    request("stale", null, () -> {});
    s.advance(ofMillis(30));
    IntStream.rangeClosed(1, 3).forEach(i -> request("" + i, null, slicing(1)));
    s.advance(ofMillis(40));
    IntStream.rangeClosed(4, 6).forEach(i -> request("" + i, null, slicing(1)));
    s.advance(ofMillis(10));
    assertThat(trace)
        .containsExactly("long", "stale WAITED_TOO_LONG at 50", "3", "2", "1", "4", "5", "6");
  }

  @Test
  void clientsThatGiveUpLongBeforeMaxWaitStillGetNearlyAllOfTheCapacity() {
    start(1, BAND.maxWait(ofSeconds(10)));
    int[] inTime = {0};
    for (int i = 0; i < 1_000; i++) {
      long givesUpAt = 5L * i + 500;
      s.schedule(
          ARRIVAL,
          ofMillis(5L * i),
          () ->
              s.launch(
                  ARRIVAL,
                  () -> {
                    try (Gate.Ticket ticket = gate.enter()) {
                      if (s.now().toMillis() > givesUpAt) {
                        ticket.abandon();
                      } else {
                        computing(10).run();
                        inTime[0] += s.now().toMillis() <= givesUpAt ? 1 : 0;
                      }
                    }
                  }));
    }
    s.advance(ofSeconds(6));
    assertThat(inTime[0]).isGreaterThan(480);
    assertNothingIsCounted();
  }

  @Test
  void oneWhoseTurnCameTooLateToUseIsRefused() {
    start(1, BAND.maxWait(ofMillis(50)));
    s.launch(direct(20), () -> s.spend(ofMillis(80)));
    request("stale", null, () -> {});
    s.advance(ofMillis(100));
    assertThat(trace).containsExactly("stale WAITED_TOO_LONG at 80");
  }

  @Test
  void flowsShareByTimeAndNotByCount() {
    start(1, BAND);
    IntStream.range(0, 20).forEach(_ -> request("costly", "costly", computing(10)));
    IntStream.range(0, 200).forEach(_ -> request("cheap", "cheap", computing(1)));
    s.advance(ofMillis(200));
    assertThat(trace.stream().filter("costly"::equals).count()).isBetween(9L, 11L);
    assertThat(trace.stream().filter("cheap"::equals).count()).isBetween(90L, 111L);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aFlowPaysForPermitsThatOthersWaitForAndNotForItsSleep(boolean areWanted) {
    start(1, BAND);
    Permits permits = Permits.of(s, areWanted ? 1 : 2);
    Runnable holding =
        () -> {
          permits.acquire();
          sleeping(40).run();
          permits.release();
        };
    request("holder", "holder", holding);
    request("sleeper", "sleeper", sleeping(40));
    request("waiter", "waiter", permits::acquire);
    request("long", "long", slicing(60));
    s.advance(ofMillis(5));
    request("holder again", "holder", () -> {});
    request("sleeper again", "sleeper", () -> {});
    IntStream.range(0, 9).forEach(i -> request("other", i, () -> {}));
    s.advance(ofMillis(100));
    assertThat(trace.indexOf("holder again")).isEqualTo(areWanted ? trace.size() - 1 : 4);
    assertThat(trace.indexOf("sleeper again")).isEqualTo(areWanted ? 4 : 5);
  }

  @Test
  void aFullBandRefusesFromItsLargestFlow() {
    start(1, BAND.maxPending(3));
    IntStream.rangeClosed(1, 4).forEach(i -> request("flood " + i, "flood", slicing(10)));
    s.advance(ofMillis(5));
    request("quiet", "quiet", () -> {});
    s.advance(ofMillis(50));
    assertThat(trace.getFirst()).isEqualTo("flood 4 FULL at 0");
    assertThat(trace.get(2)).startsWith("flood 2 FULL");
    assertThat(trace).endsWith("quiet", "flood 3");
  }

  @Test
  void aFloodThatSleepsInsideAFullBandLeavesItsNextCountToASmallerFlow() {
    start(2, BAND.maxPending(10).maxWait(ofMillis(500)));
    IntStream.range(0, 100)
        .forEach(_ -> requestBy("", () -> gate.enterWhenFree("batch"), sleeping(50)));
    s.advance(ofMillis(20));
    request("quiet", "quiet", () -> {});
    requestBy("quiet job", () -> gate.enterWhenFree("other"), () -> {});
    request("more", "batch", () -> {});
    s.advance(ofMillis(31));
    assertThat(trace).contains("quiet", "quiet job", "more FULL at 20");
  }

  @Test
  void theMoreUrgentGateOfABandGetsTheNextCount() {
    start(1, BAND.maxPending(1));
    Gate late = Gate.of(s, direct(47));
    Gate early = Gate.of(s, direct(43));
    request("first", null, sleeping(10));
    requestBy("47", () -> late.enterWhenFree(null), sleeping(10));
    requestBy("43", () -> early.enterWhenFree(null), sleeping(10));
    s.advance(ofMillis(30));
    assertThat(trace).containsExactly("first", "43", "47");
  }

  @Test
  void jobsWaitOutAFullBand() {
    start(2, BAND.maxPending(2).maxWait(ofMillis(5)));
    IntStream.range(0, 9)
        .forEach(i -> requestBy("" + i, () -> gate.enterWhenFree(null), sleeping(10)));
    s.advance(ofMillis(5));
    assertThat(trace).hasSize(2);
    assertThat(counts().waiting()).isEqualTo(7);
    s.advance(ofMillis(50));
    assertThat(trace).hasSize(9).allMatch(step -> step.length() == 1);
    assertNothingIsCounted();
  }

  @Test
  void workThatNeverEndsKeepsNobodyOutForEver() {
    start(1, BAND);
    request("endless", null, slicing(5_000));
    IntStream.range(0, 5).forEach(_ -> request("short", null, () -> {}));
    s.advance(ofMillis(900));
    assertThat(trace).containsExactly("endless");
    s.advance(ofMillis(200));
    assertThat(trace).filteredOn("short"::equals).hasSize(5);
  }

  @Test
  void aBandsShareHoldsAtItsGate() {
    start(1, BAND.minShare(0.2));
    s.launch(
        direct(20),
        () -> {
          while (true) {
            s.spend(ofMillis(1));
            s.reschedule(direct(20));
          }
        });
    IntStream.range(0, 200).forEach(_ -> request("r", null, computing(2)));
    s.advance(ofMillis(500));
    assertThat(trace.size()).isBetween(45, 55);
  }

  @Test
  void anImmediateComputationWhoseTicketIsClosedInTheQueueStillRuns() {
    start(1, BAND);
    Mutex mutex = Mutex.of(s);
    s.launch(
        new Priority(Execution.IMMEDIATE, 57),
        () -> {
          Gate.Ticket ticket = gate.enter();
          mutex.acquire();
          s.launch(
              ARRIVAL,
              () -> {
                ticket.close();
                mutex.acquire();
                trace.add("waiter");
              });
          s.reschedule(BULK);
          mutex.release();
        });
    s.runUntilIdle();
    assertThat(trace).containsExactly("waiter");
  }

  @Test
  void aCancelLeavesTheLine() {
    start(1, BAND);
    request("long", null, slicing(20));
    Computation<Gate.Ticket> waiter = s.spawn(ARRIVAL, gate::enter);
    s.advance(ofMillis(5));
    assertThat(counts().waiting()).isOne();
    waiter.cancel();
    s.advance(ofMillis(2));
    assertThat(counts().waiting()).isZero();
    s.advance(ofMillis(20));
    assertNothingIsCounted();
  }

  @Test
  void aDrainRefusesWaitersAndWaitsForTickets() {
    start(1, BAND.maxPending(1));
    Gate.Ticket[] handedOn = new Gate.Ticket[1];
    s.launch(
        ARRIVAL,
        () -> {
          handedOn[0] = gate.enter();
          handedOn[0].detach();
        });
    requestBy("job", () -> gate.enterWhenFree(null), () -> {});
    s.schedule(ARRIVAL, ofMillis(10), () -> request("late", null, () -> {}));
    s.schedule(ARRIVAL, ofMillis(30), () -> handedOn[0].close());
    s.runUntilIdle();
    assertThat(s.drain(ofSeconds(1))).isTrue();
    assertThat(trace).containsExactly("job DRAINING at 0", "late DRAINING at 10");
    assertThat(counts().refusedDraining()).isEqualTo(2);
  }

  @Test
  void aDrainIsNotOverWhileATicketIsOpen() {
    start(1, BAND);
    gate.enter().detach();
    assertThat(s.drain(ofSeconds(1))).isFalse();
  }
}
