package duppy.api.internal.gate;

import static duppy.api.internal.support.Nanos.MILLI;
import static duppy.api.internal.support.Nanos.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AllowanceTest {
  private final Allowance allowance = new Allowance();

  @ParameterizedTest
  @CsvSource({"1, 30, false", "1, 40, true", "8, 30, false", "8, 40, true"})
  void itIsAThirdOfTheCores(int cores, int percent, boolean isSpent) {
    for (long now = 0; now <= 10 * SECOND; now += MILLI) {
      allowance.charge(cores * MILLI * percent / 100, cores, now);
    }
    assertThat(allowance.isSpent(10 * SECOND)).isEqualTo(isSpent);
  }

  @Test
  void aShortPauseDoesNotSpendItAndALongPieceDoesForTwoSecondsAtMost() {
    allowance.charge(2 * 30 * MILLI, 2, SECOND);
    assertThat(allowance.isSpent(SECOND)).isFalse();
    allowance.charge(60 * SECOND, 2, SECOND);
    assertThat(allowance.isSpent(2 * SECOND)).isTrue();
    assertThat(allowance.isSpent(3 * SECOND)).isFalse();
  }
}
