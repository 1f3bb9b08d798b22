package duppy.pool.growing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import duppy.api.Pool;
import duppy.pool.growing.internal.GrowingProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class GrowingTest {
  private static Pool<Integer> parse(String arguments) {
    return new GrowingProvider().create(arguments, Integer::intValue);
  }

  private static void assertGrows(Pool<Integer> pool, int initial, int max) {
    assertThat(pool.name()).isEqualTo("growing");
    assertThat(pool.workers()).hasSize(initial).containsOnly(Pool.acceptAll());
    assertThat(pool.shouldGrow(max - 1)).isTrue();
    assertThat(pool.shouldGrow(max)).isFalse();
  }

  @ParameterizedTest
  @CsvSource({"1-8, 1, 8", "2 - 3, 2, 3", "4-4, 4, 4", "1-1024, 1, 1024"})
  void growsFromTheInitialSizeUpToTheMaximum(String arguments, int initial, int max) {
    assertGrows(parse(arguments), initial, max);
  }

  @Test
  void defaultsToGrowingFromOneWorkerToOnePerCore() {
    assertGrows(parse(""), 1, Runtime.getRuntime().availableProcessors());
  }

  @ParameterizedTest
  @ValueSource(strings = {"8", "1-", "-8", "1,8", "1-2-3", "many", "1-99999999999"})
  void aMalformedRangeIsAnsweredWithAnExample(String arguments) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> parse(arguments))
        .withMessageContainingAll('"' + arguments + '"', "growing:1-8");
  }

  @ParameterizedTest
  @CsvSource({"0, 8", "-1, 8", "3, 2", "1, 1025"})
  void refusesSizesOutsideItsLimits(int initial, int max) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Growing.of(initial, max))
        .withMessageContainingAll("from " + initial + " to " + max, "1024");
  }
}
