package duppy.api.internal.sync;

import static duppy.api.internal.support.Nanos.MILLI;
import static duppy.api.internal.support.Nanos.NEVER;
import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.internal.fair.PlainFairQueue;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Compares the line for permits with lists of the waiters and of the holders' ranks. */
class PermitLineModelTest {
  private static final int[] RANKS = {0, 10, 10, 10, 40, 40, 64};

  private static final class Wish extends PermitLine.Claim {
    final Object flow;
    final long since;
    final long number;
    int at;

    Wish(Object flow, long since, long number) {
      super(flow, since);
      this.flow = flow;
      this.since = since;
      this.number = number;
    }
  }

  private final Map<Integer, PlainFairQueue<Wish>> queues = new TreeMap<>();
  private final Map<Integer, Integer> asked = new TreeMap<>();
  private final Map<Integer, Integer> reserves = new TreeMap<>();
  private final List<Integer> holders = new ArrayList<>();
  private PermitLine line;
  private int size;
  private int passes;
  private long now;

  @Property(seed = "1")
  void permitsGoByRankAndFlowWithinTheReservesAndWithAFloor(@ForAll long seed) {
    Random random = new Random(seed);
    begin(1 + random.nextInt(8));
    for (int i = random.nextInt(3); i > 0; i--) {
      int rank = 10 * random.nextInt(2);
      int count = random.nextInt(size + 1);
      line.reserve(count, rank);
      asked.put(rank, count);
      reserves.put(rank, count);
    }
    for (int step = 0; step < 500; step++) {
      now += random.nextLong(10 * MILLI);
      int rank = RANKS[random.nextInt(RANKS.length)];
      Object flow = random.nextBoolean() ? null : random.nextInt(3);
      List<Wish> waiters = waiters();
      Wish any = waiters.isEmpty() ? null : waiters.get(random.nextInt(waiters.size()));
      int choice = random.nextInt(step % 250 < 150 ? 100 : 60);
      if (choice < 35 && !holders.isEmpty()) {
        line.release(holders.remove(/* index */ random.nextInt(holders.size())));
      } else if (choice < 40) {
        boolean takes = mayTake(rank, false);
        assertThat(line.tryTake(rank, now)).isEqualTo(takes);
        if (takes) {
          grant(rank, null);
        }
      } else if (choice < 42) {
        resize(random.nextInt(9));
      } else if (choice < 45 && any != null) {
        assertThat(line.remove(any)).isTrue();
        queues.get(any.at).remove(any);
      } else if (choice < 48 && any != null && any.at != rank) {
        queues.get(any.at).remove(any);
        add(any, rank);
      } else if (choice < 55) {
        long nanos = random.nextLong(MILLI);
        line.charge(rank, flow, nanos);
        queues.get(rank).charge(flow, nanos);
      } else {
        add(new Wish(flow, now, step), rank);
      }
      grantAll();
    }
  }

  private void begin(int count) {
    size = count;
    line = new PermitLine(size);
    passes = 0;
    asked.clear();
    reserves.clear();
    holders.clear();
    for (int rank : RANKS) {
      queues.put(rank, new PlainFairQueue<>(wish -> wish.flow, wish -> wish.number));
    }
  }

  private void resize(int count) {
    line.resize(count);
    if (count != size) {
      asked.forEach((rank, most) -> reserves.put(rank, Math.max(0, Math.min(most, count - 1))));
    }
    size = count;
  }

  private void add(Wish wish, int rank) {
    wish.at = rank;
    line.add(wish, rank);
    queues.get(rank).add(wish);
  }

  private void grantAll() {
    for (Wish next; (next = next()) != null; ) {
      assertThat(line.next(now)).isSameAs(next);
      line.grant(next, now);
      grant(next.at, next);
      queues.get(next.at).serve(next);
    }
    assertThat(line.next(now)).isNull();
    assertThat(line.free).isEqualTo(size - holders.size());
    List<Wish> ofRank = waiters().stream().filter(wish -> wish.at == 10).toList();
    assertThat(line.waiting(10)).isEqualTo(ofRank.size());
    assertThat(line.oldestSinceNanos(10))
        .isEqualTo(ofRank.stream().mapToLong(wish -> wish.since).min().orElse(NEVER));
  }

  private Wish next() {
    if (passes >= 19 && starved() != null) {
      return starved();
    }
    return waiters().stream()
        .findFirst()
        .filter(best -> mayTake(best.at, false))
        .map(best -> queues.get(best.at).next(false).getFirst())
        .orElse(null);
  }

  private void grant(int rank, Wish wish) {
    if (starved() != null) {
      passes = starved().equals(wish) ? 0 : passes + 1;
    }
    holders.add(rank);
  }

  private Wish starved() {
    return waiters().stream()
        .filter(wish -> now - wish.since >= 100 * MILLI && mayTake(wish.at, true))
        .min(Comparator.comparingLong(wish -> wish.number))
        .orElse(null);
  }

  private boolean mayTake(int rank, boolean onFloor) {
    int left = size - holders.size() - 1;
    return left >= 0
        && reserves.keySet().stream()
            .filter(kept -> kept < rank)
            .allMatch(kept ->
                left + holders.stream().filter(holder -> onFloor && holder <= kept).count()
                    >= reserves.get(kept));
  }

  private List<Wish> waiters() {
    return queues.values().stream().flatMap(queue -> queue.all().stream()).toList();
  }
}
