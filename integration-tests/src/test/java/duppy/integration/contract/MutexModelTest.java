package duppy.integration.contract;

import static duppy.api.Priority.direct;
import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.Computation;
import duppy.api.Condition;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.sync.Mutex;
import duppy.testkit.VirtualScheduler;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/**
 * Computations take and give back mutexes as they are told, with cycles too. A plain table says who
 * must hold each mutex and at which rank each party must run.
 */
class MutexModelTest {
  private static final int PARTIES = 6;
  private static final int MUTEXES = 4;

  private final class Party {
    final int rank;
    final Queue<Runnable> orders = new ArrayDeque<>();
    final Condition ordered = s.condition();
    final Computation<?> computation;
    int awaited = -1;
    long age;

    Party(int rank) {
      this.rank = rank;
      computation = s.spawn(direct(rank), this::obey);
    }

    private boolean obey() {
      try {
        while (true) {
          ordered.await(() -> !orders.isEmpty());
          orders.remove().run();
        }
      } finally {
        IntStream.range(0, MUTEXES).filter(m -> equals(seen[m])).forEach(this::release);
      }
    }

    void order(Runnable order) {
      orders.add(order);
      ordered.signal();
    }

    void release(int m) {
      seen[m] = null;
      mutexes.get(m).release();
    }
  }

  private VirtualScheduler<Priority> s;
  private List<Mutex> mutexes;
  private List<Party> parties;
  private Party[] holders;
  private Party[] seen;

  @Property(seed = "1")
  void theMostUrgentWaiterIsNextAndHoldersRunAtTheirWaitersRanks(@ForAll long seed) {
    Random random = new Random(seed);
    try (VirtualScheduler<Priority> scheduler =
        VirtualScheduler.of(Scheduler.standard().pool("domains:1"), seed)) {
      s = scheduler;
      s.start();
      mutexes = Stream.generate(() -> Mutex.of(s)).limit(MUTEXES).toList();
      holders = new Party[MUTEXES];
      seen = new Party[MUTEXES];
      parties = new ArrayList<>();
      for (int step = 0; step < 60; step++) {
        while (parties.size() < PARTIES) {
          parties.add(new Party(10 * (1 + random.nextInt(5))));
        }
        act(parties.get(random.nextInt(PARTIES)), random, step);
        s.runUntilIdle();
        assertThat(seen).isEqualTo(holders);
      }
    }
  }

  private void act(Party party, Random random, int step) {
    int m = random.nextInt(MUTEXES);
    if (party.awaited >= 0) {
      if (random.nextBoolean()) {
        party.computation.cancel();
        parties.remove(party);
        IntStream.range(0, MUTEXES)
            .filter(each -> party.equals(holders[each]))
            .forEach(this::handOver);
      }
    } else if (random.nextInt(4) == 0) {
      checkRank(party);
    } else if (party.equals(holders[m])) {
      party.order(() -> party.release(m));
      handOver(m);
    } else {
      party.order(() -> {
        mutexes.get(m).acquire();
        seen[m] = party;
      });
      party.age = step;
      party.awaited = holders[m] == null ? -1 : m;
      holders[m] = holders[m] == null ? party : holders[m];
    }
  }

  private void handOver(int m) {
    Party next =
        parties.stream()
            .filter(party -> party.awaited == m)
            .min(
                Comparator.<Party>comparingInt(party -> rankOf(party, PARTIES))
                    .thenComparingLong(party -> party.age))
            .orElse(null);
    holders[m] = next;
    if (next != null) {
      next.awaited = -1;
    }
  }

  private int rankOf(Party party, int depth) {
    return parties.stream()
        .filter(other -> depth > 0 && other.awaited >= 0 && party.equals(holders[other.awaited]))
        .map(other -> rankOf(other, depth - 1))
        .reduce(party.rank, Math::min);
  }

  private void checkRank(Party party) {
    s.runUntilIdle();
    int rank = rankOf(party, PARTIES);
    List<String> order = new ArrayList<>();
    s.submit(direct(rank + 1), () -> order.add("less urgent"));
    party.order(() -> order.add("party"));
    s.submit(direct(rank - 1), () -> order.add("more urgent"));
    s.runUntilIdle();
    assertThat(order).containsExactly("more urgent", "party", "less urgent");
  }
}
