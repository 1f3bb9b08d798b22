package duppy.integration.scheduler.gate;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.sync.Gate;
import duppy.api.sync.Permits;
import java.util.concurrent.RejectedExecutionException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Loads that change, offered on a schedule by clients that give up after a second. */
class GateRecoveryTest extends VirtualGateFixture {
  private int inTime;
  private int refused;
  private int abandonedWork;
  private long holdMillis = 100;
  private Permits pool;
  private int retries;

  private void start() {
    start(2, BAND.maxWait(ofMillis(500)));
    pool = Permits.of(s, 4);
  }

  private void query() {
    pool.acquire();
    try {
      sleeping(holdMillis).run();
    } finally {
      pool.release();
    }
  }

  private void send(Runnable work, int retriesLeft) {
    long sent = s.now().toMillis();
    s.launch(
        ARRIVAL,
        () -> {
          try (var _ = gate.enter()) {
            abandonedWork += s.now().toMillis() - sent > 1_000 ? 1 : 0;
            work.run();
            inTime += s.now().toMillis() - sent <= 1_000 ? 1 : 0;
          } catch (Gate.Refused _) {
            refused++;
            if (retriesLeft > 0) {
              send(work, retriesLeft - 1);
            }
          }
        });
  }

  /** Offers so many a second, and counts only what ends meanwhile. */
  private void offer(int rate, int seconds, Runnable work) {
    inTime = refused = 0;
    for (int i = 0; i < rate * seconds; i++) {
      send(work, retries);
      s.advance(ofSeconds(1).dividedBy(rate));
    }
  }

  private void assertRecovers(int rate, Runnable work) {
    offer(rate, 2, work);
    offer(rate, 2, work);
    assertThat(refused).isZero();
    assertThat(inTime).isGreaterThanOrEqualTo(2 * rate - 2);
    s.advance(ofSeconds(1));
    assertNothingIsCounted();
  }

  @Test
  void aLoadOnTheCoresStepsUpAndDown() {
    start();
    Runnable work = computing(50);
    offer(20, 2, work);
    assertThat(refused).isZero();
    for (int rate : new int[] {80, 400, 40}) {
      offer(rate, 2, work);
      assertThat(inTime).isGreaterThanOrEqualTo(78);
    }
    assertThat(abandonedWork).isZero();
    assertRecovers(20, work);
  }

  @Test
  void aLoadOnAPoolIsShedAtTheGateAndNotQueuedAtThePool() {
    start();
    offer(200, 1, this::query);
    offer(200, 3, this::query);
    assertThat(inTime).isGreaterThanOrEqualTo(116);
    assertThat(refused).isGreaterThan(400);
    assertThat(counts().waitingForPermits()).isLessThanOrEqualTo(2);
    assertRecovers(20, this::query);
  }

  @Test
  void aPoolSlowsTenfoldAndIsFastAgain() {
    start();
    holdMillis = 50;
    offer(80, 1, this::query);
    holdMillis = 500;
    offer(80, 3, this::query);
    assertThat(counts().waitingForPermits()).isLessThanOrEqualTo(2);
    holdMillis = 50;
    offer(80, 1, this::query);
    offer(80, 1, this::query);
    assertThat(inTime).isGreaterThanOrEqualTo(76);
    assertRecovers(40, this::query);
  }

  @Test
  void aStuckPoolHoldsUpOnlyTheWorkThatNeedsIt() {
    start();
    offer(20, 1, this::query);
    holdMillis = 8_000;
    offer(10, 3, this::query);
    assertThat(counts().waitingForPermits()).isPositive();
    offer(20, 2, computing(1));
    assertThat(refused).isZero();
    assertThat(inTime).isEqualTo(40);
    holdMillis = 100;
    s.advance(ofSeconds(4));
    assertRecovers(20, this::query);
  }

  @Test
  void trafficInTheReserveDoesNotHideThatThePoolIsStuckForOthers() {
    start();
    pool.reserve(2, ARRIVAL.rank());
    holdMillis = 60_000;
    offer(3, 1, this::query);
    holdMillis = 1;
    Gate urgent = Gate.of(s, ARRIVAL);
    Runnable checkout =
        () -> {
          try (var _ = urgent.enter()) {
            query();
          }
        };
    s.every(ARRIVAL, ofMillis(20), _ -> s.launch(ARRIVAL, checkout::run));
    offer(10, 2, computing(1));
    assertThat(inTime).isEqualTo(20);
  }

  @Test
  void withoutAMaxWaitAFullPoolHoldsUpNothingElse() {
    start(2, BAND);
    pool = Permits.of(s, 4);
    offer(100, 1, this::query);
    request("no query", null, () -> {});
    s.runUntilIdle();
    assertThat(trace).containsExactly("no query");
  }

  @Test
  void clientsThatRetryAtOnceDoNotKeepItDown() {
    start();
    retries = 3;
    offer(120, 3, computing(50));
    assertThat(inTime).isGreaterThanOrEqualTo(116);
    offer(20, 1, computing(50));
    assertRecovers(20, computing(50));
  }

  @Test
  void loopingClientsAreAllServedAgainAfterAHoldUp() {
    start();
    Runnable loop =
        () -> {
          while (true) {
            try (var _ = gate.enter()) {
              computing(10).run();
            } catch (Gate.Refused _) {
              refused++;
            }
          }
        };
    IntStream.range(0, 16).forEach(_ -> s.launch(ARRIVAL, loop::run));
    s.advance(ofMillis(100));
    IntStream.range(0, 2).forEach(_ -> s.launch(ARRIVAL, () -> s.spend(ofMillis(495))));
    s.advance(ofSeconds(3));
    assertThat(refused).isPositive();
    refused = 0;
    s.advance(ofSeconds(2));
    assertThat(refused).isZero();
  }

  @Test
  void aBandsMaxWaitCountsWaitsForPermits() {
    start();
    int rejected = 0;
    for (int i = 0; i < 400; i++) {
      try {
        s.launch(BULK, this::query);
      } catch (RejectedExecutionException _) {
        rejected++;
        assertThat(s.admits(BULK)).isFalse();
      }
      s.advance(ofMillis(5));
    }
    assertThat(rejected).isGreaterThan(200);
  }
}
