package duppy.examples.pool;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import duppy.api.Pool;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.testkit.contract.PoolContract;
import org.junit.jupiter.api.Test;

class CappedPoolTest extends PoolContract {
  @Override
  protected Pool<Priority> newPool() {
    return new CappedPool<>(2);
  }

  @Override
  protected int mostBodiesAtOnce() {
    return 2;
  }

  @Test
  void isFoundByItsSpec() {
    try (Scheduler<Priority> s = Scheduler.standard().pool(" Capped: 3").build()) {
      assertThat(s.snapshot().pool()).isEqualTo("capped");
      assertThat(s.snapshot().workers()).isEqualTo(3);
    }
    assertThatIllegalArgumentException()
        .isThrownBy(Scheduler.standard().pool("capped:many")::build)
        .withMessageContaining("capped:2");
  }
}
