package duppy.api.internal.ranked;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Compares the set of ranked threads with a {@code HashSet}. */
class IndexedSetModelTest {
  @Property(seed = "1")
  void itHoldsWhatWasAddedAndSamplesReachEveryMember(@ForAll long seed) {
    Random random = new Random(seed);
    IndexedSet<IndexedSet.Member> set = new IndexedSet<>();
    Set<IndexedSet.Member> model = new HashSet<>();
    List<IndexedSet.Member> members = Stream.generate(IndexedSet.Member::new).limit(150).toList();
    for (int step = 0; step < 1_200; step++) {
      IndexedSet.Member member = members.get(random.nextInt(members.size()));
      if (random.nextInt(20) < (step % 600 < 200 ? 18 : 1)) {
        if (model.add(member)) {
          set.add(member);
        }
      } else {
        assertThat(set.remove(member)).isEqualTo(model.remove(member));
      }
      if (random.nextBoolean()) {
        set.trim();
      }
      List<IndexedSet.Member> all = new ArrayList<>();
      set.forEach(all::add);
      assertThat(all.size()).isEqualTo(set.size()).isEqualTo(model.size());
      assertThat(new HashSet<>(all).equals(model)).isTrue();
      Set<IndexedSet.Member> sampled = new HashSet<>();
      for (int call = 0; call < model.size() / 16 + 2; call++) {
        set.sample(16, sampled::add);
      }
      assertThat(sampled.equals(model)).isTrue();
    }
    set.close(member -> assertThat(model.remove(member)).isTrue());
    set.add(members.getFirst());
    assertThat(model).isEmpty();
    assertThat(set.size()).isZero();
  }
}
