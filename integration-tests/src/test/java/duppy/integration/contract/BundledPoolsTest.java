package duppy.integration.contract;

import duppy.api.Pool;
import duppy.api.Priority;
import duppy.pool.domains.Domains;
import duppy.pool.domains.SelectiveDomains;
import duppy.pool.growing.Growing;
import duppy.pool.threads.Threads;
import duppy.testkit.contract.PoolContract;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;
import org.junit.jupiter.api.Nested;

class BundledPoolsTest {
  @Nested
  class DomainsPool extends PoolContract {
    @Override
    protected Pool<Priority> newPool() {
      return Domains.of(2);
    }
  }

  /** Two workers overlap, and the last ranks are accepted by neither. */
  @Nested
  class SelectiveDomainsPool extends PoolContract {
    @Override
    protected Pool<Priority> newPool() {
      return SelectiveDomains.of(
          List.<Predicate<Priority>>of(p -> p.rank() < 16, p -> p.rank() >= 8 && p.rank() < 60));
    }
  }

  @Nested
  class ThreadsPool extends PoolContract {
    @Override
    protected Pool<Priority> newPool() {
      return Threads.of(Collections.nCopies(3, Pool.<Priority>acceptAll()));
    }

    @Override
    protected int mostBodiesAtOnce() {
      return 1;
    }
  }

  @Nested
  class GrowingPool extends PoolContract {
    @Override
    protected Pool<Priority> newPool() {
      return Growing.of(1, 3);
    }
  }
}
