package duppy.api.internal.admission;

import static duppy.api.Priority.direct;
import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.Band;
import duppy.api.Priority;
import duppy.api.internal.band.BandAccount;
import duppy.api.internal.band.BandLimits;
import duppy.api.internal.queue.Job;
import duppy.api.internal.queue.Partitions;
import duppy.api.internal.queue.PriorityLevel;
import duppy.api.internal.support.Nanos;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** User code adds jobs, and its stack may overflow at any call on the way. */
class FullStackTest {
  private final Partitions partitions =
      ReadyLincheckTest.twoPartitions(
          new BandAccount((BandLimits) Band.ranks(0, 31).minShare(0.1), () -> 1));
  private final Chooser ready = new Chooser(partitions, 1, true, new FakeWorkers(1));
  private int added;

  @Test
  @Timeout(10)
  void anAddThatOverflowsTheStackLeavesTheQueueAsItWas() throws Exception {
    // Linking a call takes far more stack than making it, and a scheduler has done that by now.
    ready.synchronize();
    for (int round = 0; round < 64; round++) {
      Job[] jobs = new Job[200];
      Priority priority = direct(round);
      Arrays.setAll(jobs, _ -> new Idle(priority, partitions.levelOf(priority)));
      added = 0;
      // The first add finds its level empty in some rounds, and occupied in others.
      if (round % 2 == 0) {
        ready.add(jobs[added++], false);
      }
      Thread.ofPlatform().stackSize(200_000).start(() -> addWhileUnwinding(jobs)).join();

      assertThat(Stream.generate(ready::takeAny).takeWhile(Objects::nonNull)).containsExactly(jobs);
      assertThat(ready.bestRank(0)).isEqualTo(64);
      assertThat(partitions.oldestWaitNanos(partitions.bands.getFirst(), Nanos.SECOND)).isZero();
    }
  }

  @SuppressWarnings("InfiniteRecursion") // It is there to fill the stack.
  private void addWhileUnwinding(Job[] jobs) {
    try {
      addWhileUnwinding(jobs);
    } catch (StackOverflowError full) {
      // The frame above has a little more room.
    }
    if (added < jobs.length) {
      ready.add(jobs[added], false);
      added++;
    }
  }

  private static final class Idle extends Job {
    Idle(Object priority, PriorityLevel level) {
      super(priority, level);
    }

    @Override
    public void run() {}
  }
}
