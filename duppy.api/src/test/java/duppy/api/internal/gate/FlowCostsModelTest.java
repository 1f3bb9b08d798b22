package duppy.api.internal.gate;

import static duppy.api.internal.support.Nanos.MICRO;
import static duppy.api.internal.support.Nanos.MILLI;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Compares the packed table with lists of plain objects. */
class FlowCostsModelTest {
  private static final class Known {
    final int key;
    long micros;
    int votes = 1;

    Known(int key, long micros) {
      this.key = key;
      this.micros = micros;
    }
  }

  private static void note(List<Known> set, int key, long nanos) {
    Known known = set.stream().filter(each -> each.key == key).findAny().orElse(null);
    if (known != null && nanos < 5 * MILLI) {
      known.votes = Math.max(-8, known.votes - 1);
    } else if (known != null) {
      known.votes = Math.min(4, known.votes + 1);
      known.micros = (known.micros + nanos / MICRO) / 2;
    } else if (nanos >= 5 * MILLI && set.size() < FlowCosts.WAYS) {
      set.add(new Known(key, nanos / MICRO));
    } else if (nanos >= 5 * MILLI) {
      Known weakest = set.stream().min(Comparator.comparingInt(each -> each.votes)).orElseThrow();
      set.forEach(each -> each.votes = Math.max(-8, each.votes - 1));
      set.set(set.indexOf(weakest), new Known(key, nanos / MICRO));
    }
  }

  @Property(seed = "1")
  void aFlowIsCostlyWhileItsLongPiecesLeadByTwo(@ForAll long seed) {
    Random random = new Random(seed);
    // From three sets only, so that they overflow.
    int[] keys =
        IntStream.concat(IntStream.of(0), random.ints().filter(key -> FlowCosts.setOf(key) < 3))
            .limit(1 + random.nextInt(20))
            .toArray();
    double[] longParts = random.doubles(keys.length).toArray();
    FlowCosts costs = new FlowCosts();
    Map<Integer, List<Known>> sets = new HashMap<>();
    for (int step = 0; step < 300; step++) {
      int flow = random.nextInt(keys.length);
      long nanos =
          random.nextDouble() < longParts[flow]
              ? 5 * MILLI + random.nextLong(1L << random.nextInt(37))
              : random.nextLong(5 * MILLI);
      int key = keys[flow];
      costs.note(key == 0 ? null : key, nanos);
      note(sets.computeIfAbsent(FlowCosts.setOf(key), _ -> new ArrayList<>()), key, nanos);
      int any = keys[random.nextInt(keys.length)];
      assertThat(costs.costNanos(any == 0 ? null : any))
          .isEqualTo(
              sets.getOrDefault(FlowCosts.setOf(any), List.of()).stream()
                  .filter(each -> each.key == any && each.votes >= 2)
                  .mapToLong(each -> each.micros * MICRO)
                  .sum());
    }
  }

  @Example
  void aFloodIsKnownAmongAMillionFlowsThatComeOnceAndWhateverItsPiecesTake() {
    FlowCosts costs = new FlowCosts();
    for (int key = 0; key < 1_000_000; key++) {
      costs.note(key % 10 == 0 ? "flood" : key, key % 10 == 0 ? Long.MAX_VALUE : 50 * MILLI);
    }
    assertThat(costs.costNanos("flood")).isGreaterThan(60_000 * MILLI);
    assertThat(costs.costNanos(999_999)).isZero();
  }
}
