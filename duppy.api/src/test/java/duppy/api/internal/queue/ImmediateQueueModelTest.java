package duppy.api.internal.queue;

import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.internal.admission.ReadyLincheckTest.Numbered;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

/** Compares two queues, and the joining of their batches, with plain queues. */
class ImmediateQueueModelTest {
  @Property(seed = "1")
  void aBatchIsEveryJobPushedSinceTheLastOldestFirst(
      @ForAll long seed, @ForAll @IntRange(min = 1, max = 300) int pushesPerTake) {
    Random random = new Random(seed);
    List<ImmediateQueue> queues = List.of(new ImmediateQueue(), new ImmediateQueue());
    List<List<Job>> models = List.of(new ArrayList<>(), new ArrayList<>());
    for (int step = 0; step < 1_000; step++) {
      int chosen = random.nextInt(2);
      Job job = new Numbered(step, null);
      job.order = step;
      assertThat(queues.get(chosen).push(job)).isEqualTo(models.get(chosen).isEmpty());
      models.get(chosen).add(job);
      if (random.nextInt(pushesPerTake) == 0) {
        List<Job> expected = new ArrayList<>(models.get(0));
        expected.addAll(models.get(1));
        Job second = queues.get(1).takeAll(null);
        Job batch;
        if (random.nextBoolean()) {
          batch = queues.get(0).takeAll(second);
        } else {
          batch = ImmediateQueue.merge(queues.get(0).takeAll(null), second);
          expected.sort(Comparator.comparingLong(each -> each.order));
        }
        List<Job> found = new ArrayList<>();
        ImmediateQueue.forEach(batch, found::add);
        assertThat(found).isEqualTo(expected);
        assertThat(queues).allMatch(ImmediateQueue::isEmpty);
        models.forEach(List::clear);
      }
    }
  }
}
