package duppy.api.internal.admission;

import static duppy.api.Priority.direct;
import static duppy.api.Priority.threaded;
import static duppy.api.internal.support.Nanos.MILLI;
import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.internal.admission.FourRules.Held;
import duppy.api.internal.admission.ReadyLincheckTest.Numbered;
import duppy.api.internal.queue.Job;
import duppy.api.internal.queue.Lane;
import duppy.api.internal.queue.Partitions;
import duppy.api.internal.queue.PriorityLevel;
import duppy.api.internal.queue.ThreadJob;
import duppy.api.internal.support.Nanos;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Compares the chooser with {@link FourRules}, and plays the same rules for slots. */
class RulesModelTest {
  private static final int[] RANKS = {0, 10, 20, 40, 63};

  private final Set<String> rulesUsed = new TreeSet<>();
  private final Map<Held, Job> handedOn = new HashMap<>();
  private final List<FakeStretch> lockWaiters = new ArrayList<>();
  private Partitions partitions;
  private FourRules model;
  private Chooser chooser;
  private final FakeWorkers workers = new FakeWorkers(2);
  private long now;

  private void build() {
    partitions = ReadyLincheckTest.twoPartitions();
    model = new FourRules();
    handedOn.clear();
    lockWaiters.clear();
    now = Nanos.SECOND;
    workers.firstRunsJob = false;
    chooser = new Chooser(partitions, 1, true, workers);
    chooser.hasRankedThreads = true;
  }

  @Property(seed = "1")
  void eachChoiceIsThatOfTheFourRules(@ForAll long seed) {
    Random random = new Random(seed);
    build();
    // Half the programs begin with long waits that have used up their part of the idle time.
    for (int step = 0; seed % 2 == 0 && step < 100; step++) {
      add(stretch(partitions.levelOf(direct(10)), Lane.UNSTARTED, -1));
      take(step % 2, random, true);
      round(now += 3 * MILLI);
    }
    for (int step = 0; step < 2_000; step++) {

      now += 16L * (1 + random.nextInt(random.nextInt(20) == 0 ? 1_500_000 : 10_000));
      workers.firstRunsJob = random.nextBoolean();
      switch (random.nextInt(step % 400 < 100 ? 14 : 11)) {
        case 0, 1, 2, 3 -> take(random.nextInt(2), random, false);
        case 4, 5 -> endHandedOn(random);
        case 6 -> wakeFromLock(random);
        case 7 -> block(random);
        case 8, 9 -> round(now);
        default -> addAny(random);
      }
    }
  }

  @Example
  void theRandomProgramsReachEveryRule() {
    IntStream.range(0, 20).forEach(this::eachChoiceIsThatOfTheFourRules);
    assertThat(rulesUsed)
        .containsOnly(
            "order",
            "yield",
            "floor",
            "floor, with no place",
            "line",
            "next for the lock",
            "likely holder",
            "past an open place");
  }

  private void addAny(Random random) {
    PriorityLevel level = partitions.levelOf(direct(RANKS[random.nextInt(RANKS.length)]));
    Lane lane =
        List.of(Lane.TASKS, Lane.UNSTARTED, Lane.WOKEN, Lane.SIGNALLED).get(random.nextInt(4));
    if (model.ready.size() >= 60) {
      return;
    }
    if (lane == Lane.TASKS) {
      add(new Numbered(0, level));
    } else {
      FakeStretch stretch =
          stretch(level, lane, lane == Lane.UNSTARTED ? -1 : now - random.nextLong(30 * MILLI));
      stretch.givesWayTo =
          random.nextInt(6) > 0 ? 0 : Lane.ALL - random.nextInt(2) * Lane.UNSTARTED.bit();
      add(stretch);
    }
  }

  private static FakeStretch stretch(PriorityLevel level, Lane lane, long lastRanNanos) {
    return new FakeStretch(level, FakeStretch.newThread(), lane, lastRanNanos);
  }

  private <J extends Job> J add(J job) {

    model.add(job);
    chooser.add(job, false);
    return job;
  }

  private void round(long at) {
    chooser.round(at);
    model.round(workers.firstRunsJob, at);
  }

  private void take(int worker, Random random, boolean waitsForLock) {
    Job job = model.take(worker, workers.firstRunsJob, now);
    assertThat(chooser.take(worker, now)).as(model.rule).isSameAs(job);
    if (job == null) {
      // Otherwise its worker would never sleep.
      assertThat(chooser.hasJobFor(worker)).isFalse();
      return;
    }
    rulesUsed.add(model.rule);
    if (waitsForLock || random.nextInt(3) > 0) {
      now += 16L * random.nextInt(100_000);
      end(job, worker, waitsForLock || random.nextInt(3) == 0);
      return;
    }
    Held held = new Held();
    held.worker = worker;
    held.rank = job.level.rank;
    held.isTask = !(job instanceof ThreadJob);
    held.place = new Place(worker, held.rank, held.isTask);
    chooser.hold(held.place);
    model.held.add(held);
    handedOn.put(held, job);
  }

  private void end(Job job, int worker, boolean waitsForLock) {
    if (job instanceof FakeStretch stretch && waitsForLock) {
      stretch.waitsForLock = true;
      stretch.lastRanNanos = now;
      lockWaiters.add(stretch);
    }
    assertThat(chooser.ended(job, worker, () -> now)).isEqualTo(model.ended(job, worker, now));
  }

  private Held anyHandedOn(Random random) {
    List<Held> running = model.held.stream().filter(handedOn::containsKey).toList();
    return running.isEmpty() ? null : running.get(random.nextInt(running.size()));
  }

  private void endHandedOn(Random random) {
    Held held = anyHandedOn(random);
    if (held != null) {
      end(handedOn.remove(held), held.worker, random.nextInt(3) == 0);
      chooser.release(held.place);
      model.held.remove(held);
    }
  }

  private void block(Random random) {
    Held held = anyHandedOn(random);
    if (held != null) {
      held.open = !held.open;
      chooser.setBlocked(held.place, held.open);
    }
  }

  private void wakeFromLock(Random random) {
    if (!lockWaiters.isEmpty()) {
      wake(lockWaiters.remove(random.nextInt(lockWaiters.size())));
    }
  }

  private FakeStretch wake(FakeStretch waiter) {
    waiter.waitsForLock = false;
    return add(new FakeStretch(waiter.level, waiter.thread(), Lane.FRONT, waiter.lastRanNanos));
  }

  private FakeStretch addThreaded(int rank, Lane lane, long lastRanNanos) {
    return add(stretch(partitions.levelOf(threaded(rank)), lane, lastRanNanos));
  }

  private FakeStretch waitForLockInTheOnlySlot() {
    build();
    FakeStretch waiter = addThreaded(10, Lane.UNSTARTED, -1);
    assertThat(chooser.take(0, now)).isSameAs(waiter);
    addThreaded(10, Lane.UNSTARTED, -1);
    waiter.waitsForLock = true;
    waiter.lastRanNanos = now;
    assertThat(chooser.ended(waiter, 0, () -> now)).isTrue();
    assertThat(chooser.takeKeepingSlot(0, null, false, now)).isNull();
    chooser.returnSlot();
    assertThat(chooser.take(0, now)).isNull();
    return waiter;
  }

  /** Each thread waits 3 ms for its lock, which is never long enough to lose its place. */
  @Example
  void aStreamOfLockWaitersIdlesTheWorkersForAQuarterOfTheTimeAtMost() {
    build();
    workers.firstRunsJob = false;
    PriorityLevel level = partitions.levelOf(direct(10));
    int idle = 0;
    for (int tick = 0; tick < 50_000; tick++, now += MILLI / 10) {
      if (tick % 21 == 0) {
        chooser.round(now);
      }
      while (!lockWaiters.isEmpty() && now - lockWaiters.getFirst().lastRanNanos >= 3 * MILLI) {
        FakeStretch waiter = lockWaiters.removeFirst();
        waiter.waitsForLock = false;
        Job woken = new FakeStretch(level, waiter.thread(), Lane.FRONT, -1);
        chooser.add(woken, false);
        chooser.remove(woken);
      }
      for (int worker = 0; worker < 2; worker++) {
        while (level.readyCount() < 3) {
          chooser.add(stretch(level, Lane.UNSTARTED, -1), false);
        }
        if (chooser.take(worker, now) instanceof FakeStretch waiter) {
          waiter.waitsForLock = true;
          waiter.lastRanNanos = now;
          lockWaiters.add(waiter);
          chooser.ended(waiter, worker, () -> now);
        } else {
          idle++;
        }
      }
    }
    assertThat(idle).isBetween(1_000, 25_000);
  }

  @Example
  void aLockWaiterKeepsItsSlotForItself() {
    FakeStretch woken = wake(waitForLockInTheOnlySlot());
    assertThat(chooser.take(0, now)).isSameAs(woken);
  }

  @Example
  void aKeptSlotGoesToALikelyHolder() {
    waitForLockInTheOnlySlot();
    FakeStretch holder = addThreaded(60, Lane.WOKEN, now - MILLI);
    assertThat(chooser.take(0, now)).isNull();
    assertThat(chooser.take(0, now + MILLI)).isSameAs(holder);
    assertThat(chooser.slots.inUse()).isEqualTo(1);
  }

  @Example
  void onlyAStretchTakesASlotPastThoseThatTasksHoldForLong() {
    build();
    Job holder = add(new Numbered(0, partitions.levelOf(threaded(0))));
    add(new Numbered(1, holder.level));
    assertThat(chooser.take(0, now)).isSameAs(holder);
    Job stretch = addThreaded(60, Lane.UNSTARTED, -1);
    for (int millis = 0; millis <= 500; millis += 2) {
      assertThat(chooser.take(0, now)).isNull();
      chooser.round(now += 2 * MILLI);
    }
    assertThat(chooser.take(0, now)).isSameAs(stretch);
  }
}
