package duppy.api.internal.sync;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.mock;

import duppy.api.internal.computation.Fork;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Compares the list of forks with an {@code ArrayList}, also while it changes under a walk. */
class ForkListModelTest {
  private static final List<Fork<?>> FORKS =
      Stream.<Fork<?>>generate(() -> mock(Fork.class)).limit(300).toList();

  private static final class Both {
    final ForkList list = new ForkList();
    final List<Fork<?>> model = new ArrayList<>();
    final Map<Fork<?>, ForkList.Link> links = new HashMap<>();

    void change(Random random) {
      if (random.nextInt(12) < model.size()) {
        list.remove(links.get(model.remove(random.nextInt(model.size()))));
      } else if (links.size() < FORKS.size()) {
        Fork<?> fork = FORKS.get(links.size());
        links.put(fork, new ForkList.Link(fork));
        list.add(links.get(fork));
        model.add(fork);
      }
    }
  }

  @Property(seed = "1")
  void itHoldsTheUnfinishedForksOldestFirst(@ForAll long seed) {
    Random random = new Random(seed);
    Both both = new Both();
    for (int step = 0; step < 2 * FORKS.size(); step++) {
      both.change(random);
      List<Fork<?>> visited = new ArrayList<>();
      both.list.forEach(visited::add);
      assertThat(visited.equals(both.model)).isTrue();
      assertThat(both.list.isEmpty()).isEqualTo(both.model.isEmpty());
    }
  }

  @Property(seed = "1")
  void aWalkVisitsEachForkThatStaysOnce(@ForAll long seed) {
    Random random = new Random(seed);
    Both both = new Both();
    while (both.links.size() < FORKS.size()) {
      both.change(random);
      List<Fork<?>> stayed = new ArrayList<>(both.model);
      List<Fork<?>> visited = new ArrayList<>();
      both.list.forEach(fork -> {
        assertThat(both.model.contains(fork)).isTrue();
        visited.add(fork);
        both.change(random);
      });
      stayed.retainAll(both.model);
      assertThat(visited).containsAll(stayed).doesNotHaveDuplicates();
    }
  }
}
