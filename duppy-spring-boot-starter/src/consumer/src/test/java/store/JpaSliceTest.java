package store;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.data.jpa.test.autoconfigure.DataJpaTest;

@DataJpaTest
class JpaSliceTest {
  @Autowired Items items;

  @Test
  void aMarkedQueryRuns() {
    items.save(new Item());
    assertThat(items.countByIdGreaterThan(0)).isEqualTo(1);
  }
}
