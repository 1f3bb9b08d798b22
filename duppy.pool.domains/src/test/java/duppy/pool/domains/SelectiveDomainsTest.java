package duppy.pool.domains;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import duppy.api.Pool;
import duppy.pool.domains.internal.SelectiveDomainsProvider;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SelectiveDomainsTest {
  private static Pool<Integer> parse(String arguments) {
    return new SelectiveDomainsProvider().create(arguments, Integer::intValue);
  }

  private static List<Integer> acceptedRanks(Predicate<? super Integer> worker) {
    return IntStream.range(0, 64).boxed().filter(worker).toList();
  }

  @ParameterizedTest
  @ValueSource(strings = {"0-2,2,61-63", "0 - 2 , 2,\t61 -63", "00-02,2-2,61-63"})
  void eachRangeIsOneWorker(String arguments) {
    Pool<Integer> pool = parse(arguments);

    assertThat(pool.name()).isEqualTo("selective-domains");
    assertThat(pool.workers())
        .map(SelectiveDomainsTest::acceptedRanks)
        .containsExactly(List.of(0, 1, 2), List.of(2), List.of(61, 62, 63));
  }

  @Test
  void theFullRangeSparesTheSchedulerItsPredicate() {
    assertThat(parse("0-63").workers()).containsExactly(Pool.acceptAll());
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "0-7,", ",0-7", "7-0", "0-64", "64", "-1", "0-", "a-b", "0-7;8-63"})
  void aBadRangeIsAnsweredWithAnExample(String arguments) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> parse(arguments))
        .withMessageContaining("selective-domains:0-7,8-63");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 65})
  void refusesTooFewOrTooManyWorkers(int workers) {
    List<Predicate<String>> accepts = Collections.nCopies(workers, String::isEmpty);

    assertThatIllegalArgumentException()
        .isThrownBy(() -> SelectiveDomains.of(accepts))
        .withMessageContaining("1 to 64 workers, not " + workers);
  }

  @Test
  void keepsItsOwnCopyOfThePredicates() {
    List<Predicate<String>> accepts = new ArrayList<>(Collections.nCopies(64, String::isEmpty));
    Pool<String> pool = SelectiveDomains.of(accepts);
    accepts.clear();

    assertThat(pool.workers()).hasSize(64);
  }
}
