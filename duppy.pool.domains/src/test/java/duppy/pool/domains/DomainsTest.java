package duppy.pool.domains;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import duppy.api.Pool;
import duppy.pool.domains.internal.DomainsProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DomainsTest {
  private static Pool<Integer> parse(String arguments) {
    return new DomainsProvider().create(arguments, Integer::intValue);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 4, 1024})
  void hasAFixedNumberOfWorkersThatAcceptAll(int workers) {
    Pool<Integer> pool = parse(Integer.toString(workers));

    assertThat(pool.name()).isEqualTo("domains");
    assertThat(pool.workers()).hasSize(workers).containsOnly(Pool.acceptAll());
    assertThat(pool.shouldGrow(workers)).isFalse();
    assertThat(pool.runsThreadedInPlace()).isFalse();
  }

  @Test
  void defaultsToOneWorkerPerCore() {
    assertThat(parse("").workers()).hasSize(Runtime.getRuntime().availableProcessors());
  }

  @ParameterizedTest
  @ValueSource(strings = {"0", "1025", "999999999", "99999999999", "-1", "two", "1-8", "1 2"})
  void aBadCountIsNamedBesideTheLimits(String arguments) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> parse(arguments))
        .withMessageContainingAll(arguments, "1 to 1024");
  }
}
