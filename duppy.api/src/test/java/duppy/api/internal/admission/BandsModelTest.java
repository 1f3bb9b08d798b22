package duppy.api.internal.admission;

import static duppy.api.Priority.direct;
import static duppy.api.Priority.threaded;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import duppy.api.Band;
import duppy.api.Execution;
import duppy.api.Priority;
import duppy.api.internal.admission.ReadyLincheckTest.Numbered;
import duppy.api.internal.band.BandAccount;
import duppy.api.internal.band.BandLimits;
import duppy.api.internal.band.TimeShare;
import duppy.api.internal.queue.Job;
import duppy.api.internal.queue.Partitions;
import duppy.api.internal.support.Nanos;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Compares the bands' accounts with sums over a plain list of jobs. */
class BandsModelTest {
  private static final long TICK = 16;

  private final List<Job> ready = new ArrayList<>();
  private final List<Job> holders = new ArrayList<>();
  private long now;

  private Partitions partitions;
  private Chooser queue;

  private void build(int slots, int workers, Band... limits) {
    ready.clear();
    holders.clear();
    now = 0;
    partitions =
        ReadyLincheckTest.twoPartitions(
            Stream.of(limits)
                .map(band -> new BandAccount((BandLimits) band, () -> workers))
                .toArray(BandAccount[]::new));
    queue = new Chooser(partitions, slots, true, new FakeWorkers(workers));
  }

  private Job add(Priority priority) {
    Job job = new Numbered(0, partitions.levelOf(priority));
    job.readyStamp = now;
    queue.add(job, false);
    return job;
  }

  @Property(seed = "1")
  void aCappedBandIsPassedOverAndItsOldestWaitIsKnown(@ForAll long seed) {
    Random random = new Random(seed);
    int slots = 1 + random.nextInt(6);
    build(
        slots,
        2,
        Band.ranks(0, 2).maxBlocking(1 + random.nextInt(3)),
        Band.ranks(5, 7).maxBlocking(2));
    for (int step = 0; step < 1_000; step++) {
      now += TICK * random.nextInt(3);
      switch (random.nextInt(step % 200 < 80 ? 10 : 6)) {
        case 0, 1, 2 -> take(queue.take(0, now), best(holders.size() < slots));
        case 3, 4 -> endOne(random);
        case 5 -> {
          if (!ready.isEmpty()) {
            assertThat(queue.remove(ready.remove(random.nextInt(ready.size())))).isTrue();
          }
        }
        default -> {
          int rank = random.nextInt(9);
          ready.add(add(random.nextInt(4) == 0 ? direct(rank) : threaded(rank)));
        }
      }
      Job best = best(holders.size() < slots);
      assertThat(queue.bestRank(0)).isEqualTo(best == null ? 64 : best.level.rank);
      assertThat(queue.slots.inUse()).isEqualTo(holders.size());
      for (BandAccount band : partitions.bands) {
        long since = of(band, ready).mapToLong(job -> job.readyStamp).min().orElse(now);
        assertThat(partitions.oldestWaitNanos(band, now)).isEqualTo(now - since);
      }
    }
  }

  private void take(Job taken, Job expected) {
    assertThat(taken).isSameAs(expected);
    ready.remove(taken);
    if (taken != null && queue.slots.areNeededBy(taken)) {
      holders.add(taken);
    }
  }

  private void endOne(Random random) {
    if (holders.isEmpty()) {
      return;
    }
    Job ended = holders.remove(random.nextInt(holders.size()));

    Job best = best(true);
    Job expected = best != null && queue.slots.areNeededBy(best) ? best : null;
    take(queue.takeKeepingSlot(0, ended.level.band, true, now), expected);
    if (expected == null) {
      queue.returnSlot();
    }
  }

  private Job best(boolean slotIsFree) {
    return ready.stream()
        .filter(job -> !queue.slots.areNeededBy(job) || (slotIsFree && hasRoom(job.level.band)))
        .min(Comparator.comparingInt(job -> job.level.rank))
        .orElse(null);
  }

  private boolean hasRoom(BandAccount band) {
    return band == null || of(band, holders).count() < band.limits.slots();
  }

  private static Stream<Job> of(BandAccount band, List<Job> jobs) {
    return jobs.stream().filter(job -> band.equals(job.level.band));
  }

  /** One worker plays a flood, and from some time on two bands, with jobs of random lengths. */
  @Property(seed = "1")
  void eachBandGetsItsShareOfTheTimeSinceItHadWork(@ForAll long seed) {
    Random random = new Random(seed);
    double[] shares = {0.05 + random.nextDouble(0.4), 0.05 + random.nextDouble(0.4)};
    build(1, 1, Band.ranks(20, 29).minShare(shares[0]), Band.ranks(30, 63).minShare(shares[1]));
    long[] longest = random.longs(3, 20 * Nanos.MICRO, 2 * Nanos.MILLI).toArray();
    long[] used = new long[3];
    now = random.nextLong(5 * Nanos.SECOND);
    long began = now;
    List.of(direct(10), direct(25), direct(40)).forEach(this::add);
    while (now - began < 2 * TimeShare.WINDOW_NANOS) {
      Job job = queue.take(0, now);
      BandAccount band = job.level.band;
      int who = band == null ? 2 : partitions.bands.indexOf(band);
      long took = 1 + random.nextLong(longest[who]);
      if (band != null) {
        band.time(Execution.DIRECT).jobBegan();
      }
      now += took;
      used[who] += took;
      add(direct(job.level.rank));
      if (band != null) {
        band.time(Execution.DIRECT).charge(took, now, true);
      }
      for (int i = 0; i < shares.length; i++) {
        // It is never more than one job of each kind away from its due.
        assertThat((double) used[i])
            .isCloseTo(shares[i] * (now - began), within((double) LongStream.of(longest).sum()));
      }
    }
  }
}
