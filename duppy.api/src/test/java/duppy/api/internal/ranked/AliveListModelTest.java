package duppy.api.internal.ranked;

import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.internal.admission.Chooser;
import duppy.api.internal.admission.FakeWorkers;
import duppy.api.internal.admission.ReadyLincheckTest;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Compares the list with a plain one, which is also changed during each walk. */
class AliveListModelTest {
  @Property(seed = "1")
  void aWalkVisitsEachThreadThatStaysOnce(@ForAll long seed) {
    Random random = new Random(seed);
    Chooser chooser = new Chooser(ReadyLincheckTest.twoPartitions(), 1, true, new FakeWorkers(1));
    AliveList list = new AliveList(chooser);
    List<RankedThread> made = new ArrayList<>();
    List<RankedThread> model = new ArrayList<>();
    Runnable change =
        () -> {
          if (made.isEmpty() || random.nextInt(5) == 0) {
            made.add(new RankedThread(null, "", null));
            model.add(made.getLast());
            list.add(made.getLast());
          } else {
            RankedThread any = made.get(random.nextInt(made.size()));
            assertThat(list.remove(any)).isEqualTo(model.remove(any));
          }
          assertThat(chooser.hasRankedThreads).isEqualTo(!model.isEmpty());
        };
    for (int step = 0; step < 100; step++) {
      change.run();
      List<RankedThread> before = List.copyOf(model);
      List<RankedThread> visited = new ArrayList<>();
      list.forEach(each -> {
        visited.add(each);
        change.run();
      });
      assertThat(visited).doesNotHaveDuplicates().isSubsetOf(before);
      assertThat(before.stream().filter(model::contains)).allMatch(visited::contains);
    }
  }
}
