package duppy.integration.scheduler.ranked;

import static duppy.api.Priority.direct;
import static org.assertj.core.api.Assertions.assertThat;

import duppy.integration.scheduler.ranked.RankedLivenessTest.Exclusion;
import duppy.integration.scheduler.ranked.RankedLivenessTest.Guard;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.logging.Logger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** A thread that waits for a lock keeps its place for a while, and runs first when it is woken. */
@Timeout(20)
class RankedLockTest extends RankedLoadFixture {
  private static final int BACKLOG = 3_000;

  /** A round is lost if the kernel delays the holder for longer than a place is kept. */
  @ParameterizedTest
  @EnumSource(names = "SEMAPHORE", mode = EnumSource.Mode.EXCLUDE)
  void nothingNewStartsInThePlaceOfAThreadThatWaitsBriefly(Exclusion exclusion) throws Exception {
    int kept = 0;
    for (int round = 0; round < 12; round++) {
      start("domains:1");
      Guard guard = exclusion.create();
      CompletableFuture<String> first = new CompletableFuture<>();
      Steps waiter =
          () -> {
            ranked(BULK, () -> first.complete("newcomer"));
            guard.hold(() -> first.complete("waiter"));
          };
      guard.hold(() -> {
        waiting(BULK, waiter);
        Thread.sleep(1);
      });
      kept += first.get().equals("waiter") ? 1 : 0;
      s.stop();
    }
    assertThat(kept).isGreaterThanOrEqualTo(4);
  }

  @ParameterizedTest
  @CsvSource({
    "LOCK, STARTED",
    "LOCK, RESCHEDULED",
    "LOCK, WOKEN",
    "FAIR_LOCK, WOKEN",
    "WRITE_LOCK, WOKEN",
    "STAMPED_LOCK, WOKEN",
    "MONITOR, WOKEN"
  })
  void aBulkThreadAheadOfAnUrgentOneDoesNotWaitOutTheBacklog(Exclusion exclusion, Arrival arrival)
      throws Exception {
    start("domains:2");
    Guard guard = exclusion.create();
    Latch holder = holdOutside(guard);
    waiting(BULK, () -> guard.hold(() -> {}));
    Load bulk = backlog(BACKLOG, arrival, () -> compute(MILLI));
    CompletableFuture<Integer> begunAtEntry = new CompletableFuture<>();
    waiting(URGENT, () -> guard.hold(() -> begunAtEntry.complete(bulk.begun.get())));
    int begunAtRelease = bulk.begun.get();
    holder.open();
    assertThat(begunAtEntry.get() - begunAtRelease).isLessThan(BACKLOG / 6);
  }

  @ParameterizedTest
  @CsvSource({"MONITOR, 1", "MONITOR, 40", "LOCK, 1", "LOCK, 40"})
  void anUrgentThreadFindsNoLineAtALockThatBulkThreadsShare(Exclusion exclusion, int stretchMillis)
      throws Exception {
    Guard guard = exclusion.create();
    assertNoLineForms(
        stretchMillis,
        () -> {
          compute(80_000);
          guard.hold(() -> compute(20_000));
        });
  }

  @Test
  void anUrgentThreadFindsNoLineAtALoggerThatBulkThreadsShare(@TempDir Path folder)
      throws Exception {
    Logger logger = loggerIn(folder);
    assertNoLineForms(
        1,
        () -> {
          compute(100_000);
          logger.info("step");
        });
  }

  /**
   * Bulk threads and urgent requests repeat a step of about 100 µs. A line may form when the kernel
   * takes the holder's core for long, so the best of three rounds counts.
   */
  private void assertNoLineForms(int stretchMillis, Steps step) throws Exception {
    Steps request =
        () -> {
          Thread.sleep(1);
          repeat(10, step);
        };
    // Thirty requests need about 70 ms, and two cores need 400 ms for this many steps.
    int allowed = 8_000;
    int fewest = Integer.MAX_VALUE;
    for (int round = 0; round < 3 && fewest >= allowed; round++) {
      start("domains:2");
      Load steps = new Load();
      backlog(
          BACKLOG / stretchMillis,
          Arrival.RESCHEDULED,
          () -> repeat(10 * stretchMillis, () -> steps.run(step)));
      until(() -> steps.ended.get() > 1_000);
      int passed = riseDuring(steps.ended::get, () -> repeat(30, request));
      fewest = Math.min(fewest, passed);
      steps.over.set(true);
      s.stop();
    }
    assertThat(fewest).as("bulk steps beside the urgent requests").isLessThan(allowed);
  }

  private static void repeat(int times, Steps step) throws Exception {
    for (int i = 0; i < times; i++) {
      step.run();
    }
  }

  /** The tasks take 400 ms, of which the floor's share is about four bulk stretches. */
  @ParameterizedTest
  @EnumSource
  void aLongWaitForALockDoesNotPutBulkWorkAheadOfOtherRanks(Exclusion exclusion) {
    start("domains:1");
    Guard guard = exclusion.create();
    holdOutside(guard);
    waiting(URGENT, () -> guard.hold(() -> {}));
    Load bulk = backlog(300, Arrival.WOKEN, () -> compute(5 * MILLI));
    AtomicLong tasks = flood(direct(20), flag());
    int allowed = bulk.begun.get() + 60;
    until(() -> tasks.get() > 20_000 || bulk.begun.get() >= allowed);
    assertThat(bulk.begun).hasValueLessThan(allowed);
  }

  /** If each of these kept the only place for its 10 ms, the test would time out. */
  @ParameterizedTest
  @EnumSource
  void waitersForALockThatIsHeldForLongDoNotIdleTheWorkers(Exclusion exclusion) {
    start("domains:1");
    Guard guard = exclusion.create();
    Latch holder = holdOutside(guard);
    Load waiters = backlog(BACKLOG, Arrival.STARTED, () -> guard.hold(() -> {}));
    until(() -> waiters.begun.get() == BACKLOG);
    assertThat(waiters.ended).hasValue(0);
    holder.open();
    until(() -> waiters.ended.get() == BACKLOG);
  }
}
