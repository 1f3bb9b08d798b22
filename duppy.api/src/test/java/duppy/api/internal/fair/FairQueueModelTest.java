package duppy.api.internal.fair;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Compares the fair queue with a list, and checks the shares that come of its order. */
class FairQueueModelTest {
  private static final class Waiter {
    final FairQueue.Place<Waiter> place = new FairQueue.Place<>(this);
    final Flow<Waiter> flow;
    final long age;

    Waiter(FairQueue<Waiter> queue, Object key, long age) {
      flow = queue.open(key);
      this.age = age;
      queue.add(flow, place, age);
    }
  }

  @Property(seed = "1")
  void theFlowWithTheLeastDebtGoesNextAndIdleOnesAreForgotten(@ForAll long seed) {
    Random random = new Random(seed);
    int keys = 2 + random.nextInt(random.nextBoolean() ? 4 : 100);
    FairQueue<Waiter> queue = new FairQueue<>();
    PlainFairQueue<Waiter> model = new PlainFairQueue<>(each -> each.flow.key, each -> each.age);
    List<Waiter> open = new ArrayList<>();
    for (int step = 0; step < 300; step++) {
      int number = random.nextInt(keys);
      Object key = number == 0 ? null : "flow " + number;
      boolean newestFirst = random.nextInt(4) == 0;
      switch (random.nextInt(step % 150 < 60 ? 12 : 6)) {
        case 0, 1 -> {
          if (!queue.isEmpty()) {
            Waiter next = queue.next(newestFirst).oldest();
            queue.serve(next.flow, next.place);
            model.serve(next);
          }
        }
        case 2, 3 -> {
          if (!open.isEmpty()) {
            Waiter any = open.remove(random.nextInt(open.size()));
            if (model.all().contains(any)) {
              queue.remove(any.flow, any.place);
              model.remove(any);
            }
            queue.close(any.flow);
          }
        }
        case 4 -> {
          long nanos = random.nextLong(1L << random.nextInt(30));
          queue.charge(key, nanos);
          model.charge(key, nanos);
        }
        default -> {
          // Some come from another queue, and are older than those here.
          long age = 1_000L * (random.nextInt(5) == 0 ? random.nextInt(step + 1) : step) + step;
          open.add(new Waiter(queue, key, age));
          model.add(open.getLast());
          if (newestFirst) {
            queue.renew(open.getLast().flow);
            model.renew(key);
          }
        }
      }
      compare(queue, model, newestFirst);
      List<Object> openKeys = open.stream().map(each -> each.flow.key).toList();
      assertThat(queue.flowCount())
          .isEqualTo(
              IntStream.range(1, keys)
                  .mapToObj(each -> "flow " + each)
                  .filter(each -> openKeys.contains(each) || model.debtOf(each) > 0)
                  .count());
    }
  }

  private static void compare(
      FairQueue<Waiter> queue, PlainFairQueue<Waiter> model, boolean newestFirst) {
    assertThat(queue.size()).isEqualTo(model.all().size());
    if (model.all().isEmpty()) {
      assertThat(queue.next(newestFirst)).isNull();
      return;
    }
    List<Waiter> next = model.next(newestFirst);
    assertThat(queue.next(newestFirst).oldest()).isSameAs(next.getFirst());
    assertThat(queue.next(newestFirst).newest()).isSameAs(next.getLast());
    if (model.keys().size() <= FairQueue.MOST_SEARCHED) {
      Predicate<Object> some = key -> Objects.hashCode(key) % 3 == 0;
      Flow<Waiter> flow = queue.nextOf(some, newestFirst);
      assertThat(flow == null ? null : flow.oldest())
          .isSameAs(model.nextOf(some, newestFirst).stream().findFirst().orElse(null));
    }
    assertThat(queue.oldest()).isSameAs(model.all().getFirst());
    assertThat(queue.largest().size())
        .isEqualTo(model.all().stream().mapToInt(each -> each.flow.size()).max().orElseThrow());
  }

  @Example
  void flowsThatComeOnceAndCostNothingAreForgottenAndStarveNobody() {
    FairQueue<Waiter> queue = new FairQueue<>();
    var _ = new Waiter(queue, "regular", 0);
    for (int step = 1; step < 20_000; step++) {
      var _ = new Waiter(queue, step, step);
      Waiter next = queue.next(true).oldest();
      queue.serve(next.flow, next.place);
      queue.close(next.flow);
      if (step == 1) {
        queue.charge("regular", 10_000);
      }
    }
    assertThat(queue.flowCount()).isLessThan(100);
    assertThat(queue.next(false).key).isEqualTo("regular");
    assertThat(queue.isInDebt(queue.next(false))).isFalse();
  }

  @Property(seed = "2", tries = 20)
  void flowsThatAlwaysWaitGetEqualTimeWhateverTheirWorkCosts(@ForAll long seed) {
    Random random = new Random(seed);
    long[] costs = random.longs(2 + random.nextInt(6), 1_000, 100_000).toArray();
    long[] used = new long[costs.length];
    FairQueue<Waiter> queue = new FairQueue<>();
    long age = 0;
    for (int flow = 0; flow < 3 * costs.length; flow++) {
      var _ = new Waiter(queue, flow % costs.length, age++);
    }
    for (int step = 0; step < 20_000; step++) {
      Waiter next = queue.next(false).oldest();
      int flow = (Integer) next.flow.key;
      queue.serve(next.flow, next.place);
      queue.close(next.flow);
      queue.charge(flow, costs[flow]);
      used[flow] += costs[flow];
      var _ = new Waiter(queue, flow, age++);
    }
    for (long each : used) {
      assertThat(each).isCloseTo(used[0], withinPercentage(10));
    }
  }
}
