package duppy.api.internal.gate;

import static duppy.api.internal.support.Nanos.MICRO;
import static duppy.api.internal.support.Nanos.MILLI;
import static duppy.api.internal.support.Nanos.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.Deque;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PaceTest {
  private final Pace pace = new Pace();
  private final Deque<Long> ends = new ArrayDeque<>();

  /** Offers work without end, looks every 2 ms, and returns how much went in. */
  private int admitted(int cores, long costNanos, long insideNanos, long untilNanos) {
    int admitted = 0;
    for (long now = SECOND; now < SECOND + untilNanos; now += 2 * MILLI) {
      while (!ends.isEmpty() && ends.getFirst() <= now) {
        ends.removeFirst();
        pace.noteLeft();
      }
      while (admitted < 100_000 && pace.allows(cores, now)) {
        pace.noteEntered(costNanos, cores, now);
        ends.add(now + insideNanos);
        admitted++;
      }
    }
    return admitted;
  }

  @Test
  void aShortQueryLetsInOnePieceForEachCore() {
    assertThat(admitted(2, 40 * MILLI, 50 * MILLI, 8 * MILLI)).isEqualTo(2);
  }

  @Test
  void oneVeryLongPieceHoldsTheOthersUpOnlyBriefly() {
    pace.noteEntered(10 * MILLI, 2, SECOND);
    pace.noteEntered(60 * SECOND, 2, SECOND);
    assertThat(pace.allows(2, SECOND + 10 * MILLI)).isFalse();
    assertThat(pace.allows(2, SECOND + 25 * MILLI)).isTrue();
  }

  @Test
  void workThatOnlyWaitsIsAllInSoon() {
    assertThat(admitted(2, 40 * MILLI, 60 * SECOND, 100 * MILLI)).isEqualTo(100_000);
  }

  @ParameterizedTest
  @CsvSource({"1, 5000, 6", "2, 10000, 60", "2, 200000, 210", "64, 5000, 1000"})
  void itLetsInMoreThanTheCoresCanServe(int cores, long costMicros, long insideMillis) {
    long capacity = 10 * cores * SECOND / (costMicros * MICRO);
    assertThat(admitted(cores, costMicros * MICRO, insideMillis * MILLI, 10 * SECOND))
        .isGreaterThan((int) Math.min(capacity, 99_999));
  }
}
