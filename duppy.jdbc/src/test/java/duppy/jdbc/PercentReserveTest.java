package duppy.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.Connection;
import java.util.List;
import org.junit.jupiter.api.Test;

class PercentReserveTest extends HikariFixture {
  @Test
  void aPercentageFollowsThePoolAndLeavesOneToOtherRanks() throws Exception {
    s.start();
    assertThat(RankedDataSource.sizeOf(pool)).hasValue(10);
    RankedDataSource source = RankedDataSource.of(s, pool, 10).reservePercent(20, 10);
    assertBulkGets(8, source);
    pool.setMaximumPoolSize(11);
    assertBulkGets(8, source);
    assertBulkGets(1, source.reservePercent(100, 10));
    assertBulkGets(11, source.reservePercent(0, 20));
    assertThatThrownBy(() -> source.reservePercent(101, 10)).hasMessageContaining("0 to 100");
  }

  private void assertBulkGets(int count, RankedDataSource source) throws Exception {
    List<Connection> held = take(source, count, Rig.BULK);
    Caller<Boolean> next =
        Caller.platform(() -> {
          RecipeTest.export(s, source);
          return true;
        });
    next.inLineOf(source);
    Rig.closeAll(held);
    assertThat(next.join()).isTrue();
  }
}
