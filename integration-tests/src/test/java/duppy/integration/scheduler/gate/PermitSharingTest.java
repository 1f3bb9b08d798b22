package duppy.integration.scheduler.gate;

import static duppy.api.Priority.direct;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import duppy.api.Priority;
import duppy.api.sync.Gate;
import duppy.api.sync.Permits;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The reserve, the size, the floor and the flows of permits. */
class PermitSharingTest extends VirtualGateFixture {
  private Permits permits;

  @BeforeEach
  void start() {
    start(2, BAND);
    permits = Permits.of(s, 3);
  }

  private Runnable holding(String name, long millis) {
    return () -> {
      permits.acquire();
      trace.add(name);
      sleeping(millis).run();
      permits.release();
    };
  }

  private void launch(int count, Priority priority, Runnable work) {
    IntStream.range(0, count).forEach(_ -> s.launch(priority, work::run));
    s.runUntilIdle();
  }

  @Test
  void theReserveIsKeptForItsRankHoweverLongOthersWait() {
    permits.reserve(1, 10);
    launch(3, BULK, holding("bulk", 1_000));
    s.advance(ofMillis(200));
    launch(60, direct(10), holding("urgent", 1));
    s.advance(ofMillis(60));
    assertThat(trace).filteredOn("bulk"::equals).hasSize(2);
    assertThat(trace).filteredOn("urgent"::equals).hasSize(60);
    assertThat(permits.tryAcquire()).isFalse();
    try (var _ = Gate.of(s, direct(5)).enter()) {
      assertThat(permits.tryAcquire()).isTrue();
      permits.release();
    }
    permits.reserve(0, 10);
    s.runUntilIdle();
    assertThat(trace).endsWith("bulk");
  }

  @Test
  void aResizeTakesEffectAsPermitsComeBack() {
    launch(9, BULK, holding("r", 10));
    permits.resize(5);
    s.runUntilIdle();
    assertThat(trace).hasSize(5);
    permits.resize(1);
    s.advance(ofMillis(15));
    assertThat(trace).hasSize(6);
    s.advance(ofMillis(50));
    assertThat(permits.tryAcquire()).isTrue();
    assertThat(permits.tryAcquire()).isFalse();
  }

  @Test
  void aFloodThatHoldsEvenTheReserveLeavesATwentiethToOthers() {
    permits.reserve(1, 10);
    Runnable urgent = holding("urgent", 10);
    launch(
        6,
        direct(10),
        () -> {
          while (true) {
            urgent.run();
          }
        });
    launch(100, BULK, holding("bulk", 10));
    s.advance(ofSeconds(2));
    assertThat(trace.stream().filter("bulk"::equals).count()).isBetween(26L, 31L);
  }

  @Test
  void anOutsideThreadDoesNotStarve() {
    Runnable urgent = holding("urgent", 10);
    launch(
        6,
        direct(5),
        () -> {
          while (true) {
            urgent.run();
          }
        });
    assertThat(permits.tryAcquire(ofMillis(200))).isTrue();
  }

  @Test
  void theFlowsOfOneRankShareThePermits() {
    IntStream.range(0, 60).forEach(_ -> request("", "flood", holding("flood", 20)));
    s.advance(ofMillis(30));
    request("", "quiet", holding("quiet", 1));
    s.advance(ofMillis(11));
    assertThat(trace).contains("quiet");
  }

  @Test
  void waitersShowWhetherOrNotTheirRankHasABand() {
    launch(5, direct(7), holding("r", 100));
    s.advance(ofMillis(30));
    assertThat(s.snapshot().gates().getFirst())
        .extracting("from", "to", "waitingForPermits", "oldestPermitWaitNanos")
        .containsExactly(7, 7, 2L, 30_000_000L);
    s.advance(ofMillis(200));
    assertNothingIsCounted();
  }

  @Test
  void impossibleFiguresAreNamed() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> permits.reserve(4, 10))
        .withMessageContaining("0 to 3");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> permits.reserve(1, 64))
        .withMessageContaining("64");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> permits.resize(-1))
        .withMessageContaining("-1");
    assertThat(permits.tryAcquire()).isTrue();
  }
}
