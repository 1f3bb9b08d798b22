package duppy.integration.scheduler.ranked;

import static duppy.api.Priority.direct;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import duppy.integration.scheduler.fixtures.Pinned;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Less urgent work is preempted. Without that, each urgent turn would wait for one bulk job to end,
 * so the tests allow half as many ends as there are turns.
 */
@Timeout(20)
@ParameterizedClass
@ValueSource(ints = {1, 2})
class RankedPreemptionTest extends RankedLoadFixture {
  private static final int TURNS = 20;
  private static final int JOBS = 60;
  private static final Steps LONG_JOB = () -> compute(100 * MILLI);

  @Parameter int workers;

  @BeforeEach
  void startWorkers() {
    start("domains:" + workers);
  }

  private static void takeTurns() throws InterruptedException {
    for (int i = 0; i < TURNS; i++) {
      Thread.sleep(1);
    }
  }

  private Load longStretches() {
    Load bulk = backlog(JOBS, Arrival.STARTED, LONG_JOB);
    until(() -> bulk.begun.get() >= workers);
    return bulk;
  }

  @Test
  void anUrgentThreadDoesNotWaitForBulkStretches() throws Exception {
    Load bulk = longStretches();
    assertThat(riseDuring(bulk.ended::get, RankedPreemptionTest::takeTurns)).isLessThan(TURNS / 2);
  }

  @Test
  void workersBeyondTheCoresLeaveShortStretchesAloneAndTakeLongOnes() throws Exception {
    int cores = Runtime.getRuntime().availableProcessors();
    s.stop();
    start("domains:" + (cores + 4 * workers));
    AtomicInteger onSurplus = new AtomicInteger();
    Steps shortStretches =
        () -> {
          for (int i = 0; i < 200; i++) {
            compute(20_000);
            String carrier = Thread.currentThread().toString();
            int worker = Integer.parseInt(carrier.substring(carrier.lastIndexOf('-') + 1));
            onSurplus.addAndGet(worker >= cores ? 1 : 0);
            s.reschedule(direct(10));
          }
        };
    joinAll(
        Stream.generate(() -> ranked(direct(10), shortStretches)).limit(50).toArray(Thread[]::new));
    assertThat(onSurplus).hasValueLessThan(50 * 200 / 4);

    List<AtomicBoolean> spins =
        Stream.generate(() -> spin(direct(10))).limit(cores + 4L * workers).toList();
    assertThat(spins).noneMatch(AtomicBoolean::get);
  }

  @Test
  void anUrgentTaskDoesNotWaitForBulkStretches() throws Exception {
    Load bulk = longStretches();
    int before = bulk.ended.get();
    for (int i = 0; i < TURNS; i++) {
      runOne(URGENT);
      Thread.sleep(1);
    }
    assertThat(bulk.ended.get() - before).isLessThan(TURNS / 2);
  }

  @Test
  void anUrgentThreadDoesNotWaitForBulkTasksWhichStillNeverShareAWorker() throws Exception {
    Load bulk = new Load();
    for (int i = 0; i < JOBS; i++) {
      s.submit(BULK, unchecked(() -> bulk.run(LONG_JOB)));
    }
    until(() -> bulk.begun.get() >= workers);
    assertThat(riseDuring(bulk.ended::get, RankedPreemptionTest::takeTurns)).isLessThan(TURNS / 2);
    assertThat(bulk.mostAtOnce).hasValueLessThanOrEqualTo(workers);
  }

  @Test
  void aPreemptedStretchStillHoldsItsPlaceAgainstItsOwnRank() throws Exception {
    Load bulk = longStretches();
    ranked(URGENT, RankedPreemptionTest::takeTurns).join();
    int floor = 1;
    assertThat(bulk.mostAtOnce).hasValueLessThanOrEqualTo(workers + floor);
  }

  @ParameterizedTest
  @EnumSource
  @EnabledOnOs(OS.LINUX)
  void anUrgentThreadDoesNotWaitForBulkReadsOfASlowFile(
      SlowFile.Reader reader, @TempDir Path folder) throws Exception {
    try (SlowFile file = new SlowFile(folder)) {
      Load bulk = backlog(JOBS, Arrival.STARTED, () -> file.read(reader));
      until(() -> bulk.begun.get() >= workers);
      Thread urgent = ranked(URGENT, RankedPreemptionTest::takeTurns);
      int reads = 0;
      for (; !urgent.join(ofMillis(100)); reads++) {
        file.endReads(1);
      }
      file.endReads(JOBS);
      until(() -> bulk.ended.get() == JOBS);
      assertThat(reads).isLessThan(TURNS / 2);
    }
  }

  @ParameterizedTest
  @EnumSource
  @EnabledOnOs(OS.LINUX)
  void threadsThatAreBlockedInAFileLetTheirOwnRankGoOn(SlowFile.Reader reader, @TempDir Path folder)
      throws Exception {
    try (SlowFile file = new SlowFile(folder)) {
      Load bulk = backlog(JOBS, Arrival.STARTED, () -> file.read(reader));
      try {
        until(() -> bulk.begun.get() == JOBS);
        assertThat(bulk.ended).hasValue(0);
      } finally {
        file.endReads(JOBS);
        until(() -> bulk.ended.get() == JOBS);
      }
    }
  }

  @Test
  void threadsThatWaitWhilePinnedLetTheirOwnRankGoOn() {
    Latch latch = latch();
    Load bulk = backlog(JOBS, Arrival.STARTED, () -> Pinned.run(latch::pass));
    until(() -> bulk.begun.get() == JOBS);
    assertThat(bulk.ended).hasValue(0);
  }
}
