package duppy.api.internal.ivar;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Compares the links between cells, and their rings of waiters, with a table of groups. */
class CellModelTest {
  private static final int CELLS = 60;

  /** Cells that end together. Only {@code source} can still be settled. */
  private static final class Group {
    final Set<Integer> waiters = new HashSet<>();
    Cell<Integer> source = Cell.readOnly(Runnable::run);
    Integer value;
  }

  @Property(seed = "1")
  void linkedCellsEndTogetherAndReleaseEachWaiterOnce(@ForAll long seed) {
    Random random = new Random(seed);
    List<Group> groups = new ArrayList<>(Stream.generate(Group::new).limit(CELLS).toList());
    List<Cell<Integer>> cells = groups.stream().map(group -> group.source).toList();
    List<Subscription> subscriptions = new ArrayList<>();
    List<Integer> released = new ArrayList<>();
    for (int transform = 0; transform < 600; transform++) {
      int index = random.nextInt(CELLS);
      Group group = groups.get(index);
      Group other = groups.get(random.nextInt(CELLS));
      int action = random.nextInt(40);
      if (action == 0 && group.value == null) {
        group.value = transform;
        group.source.complete(transform);
      } else if (action < 5 && group.value == null && other.value == null && !group.equals(other)) {
        group.source.follow(cells.get(groups.indexOf(other)));
        other.waiters.addAll(group.waiters);
        Collections.replaceAll(groups, group, other);
      } else if (action < 15 && !subscriptions.isEmpty()) {
        int waiter = random.nextInt(subscriptions.size());
        boolean waited = groups.stream().anyMatch(each -> each.waiters.remove(waiter));
        assertThat(subscriptions.get(waiter).cancel()).isEqualTo(waited);
      } else {
        int waiter = subscriptions.size();
        group.waiters.add(waiter);
        subscriptions.add(cells.get(index).subscribe(() -> released.add(waiter)));
      }
      Set<Integer> due = group.value == null ? new HashSet<>() : group.waiters;
      assertThat(released.stream().sorted().toList()).isEqualTo(due.stream().sorted().toList());
      due.clear();
      released.clear();
      assertThat(cells.stream().map(cell -> cell.isDone() ? cell.join() : null).toList())
          .isEqualTo(groups.stream().map(each -> each.value).toList());
    }
  }
}
