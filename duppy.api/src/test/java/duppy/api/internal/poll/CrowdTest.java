package duppy.api.internal.poll;

import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.internal.support.Nanos;
import org.junit.jupiter.api.Test;

class CrowdTest {
  private static final int MANY = Backlog.SLICE + 1;

  private final Crowd crowd = new Crowd();

  private int poll(long nowNanos, int urgency, int watchers) {
    for (int i = 0; i < watchers; i++) {
      crowd.count(urgency);
    }
    return crowd.endPoll(nowNanos);
  }

  @Test
  void aCrowdIsMoreThanASliceOfOneUrgency() {
    assertThat(poll(0, 11, Backlog.SLICE)).isEqualTo(Crowd.NONE);
    assertThat(poll(0, Watcher.EVERY_POLL, 1_000)).isEqualTo(Crowd.NONE);
    assertThat(poll(0, 11, MANY)).isEqualTo(11);
    assertThat(poll(0, 11, 1)).isEqualTo(11);
    assertThat(poll(0, 3, 1)).isEqualTo(Crowd.NONE);
  }

  @Test
  void anotherTakesOverOnlyOnceTheFirstHasBeenGoneForASecond() {
    poll(0, 11, MANY);
    Object others = crowd.others();
    poll(Nanos.SECOND, 11, MANY);
    assertThat(poll(2 * Nanos.SECOND, 21, MANY)).isEqualTo(Crowd.NONE);
    assertThat(crowd.others()).isSameAs(others);
    assertThat(poll(2 * Nanos.SECOND + 1, 21, MANY)).isEqualTo(21);
    assertThat(crowd.others()).isNotSameAs(others);
  }
}
