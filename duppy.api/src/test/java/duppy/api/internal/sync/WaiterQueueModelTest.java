package duppy.api.internal.sync;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Compares the queue of waiters with a list by age that is searched from end to end. */
class WaiterQueueModelTest {
  @Property(seed = "1")
  void waitersLeaveByTheirPresentRankAndThenAge(@ForAll long seed) {
    Random random = new Random(seed);
    WaiterQueue<WaiterQueue.Place> queue = new WaiterQueue<>();
    Map<WaiterQueue.Place, Integer> model = new LinkedHashMap<>();
    List<WaiterQueue.Place> made = new ArrayList<>(List.of(new WaiterQueue.Place()));
    for (int step = 0; step < 500; step++) {
      WaiterQueue.Place any = made.get(random.nextInt(made.size()));
      int rank = 16 * random.nextInt(5);
      switch (random.nextInt(step % 200 < 100 ? 7 : 4)) {
        case 0 -> {
          WaiterQueue.Place first = inOrder(model).stream().findFirst().orElse(null);
          assertThat(queue.takeFirst()).isSameAs(first);
          model.remove(first);
        }
        case 1 -> {
          queue.remove(any);
          model.remove(any);
        }
        case 2 -> {
          queue.changeRank(any, rank);
          model.replace(any, rank);
        }
        default -> {
          made.add(new WaiterQueue.Place());
          queue.add(made.getLast(), rank);
          model.put(made.getLast(), rank);
        }
      }
      assertThat(queue.toList().equals(inOrder(model))).isTrue();
      assertThat(queue.firstRank()).isEqualTo(model.values().stream().reduce(64, Math::min));
    }
  }

  private static List<WaiterQueue.Place> inOrder(Map<WaiterQueue.Place, Integer> model) {
    return model.keySet().stream().sorted(Comparator.comparing(model::get)).toList();
  }
}
