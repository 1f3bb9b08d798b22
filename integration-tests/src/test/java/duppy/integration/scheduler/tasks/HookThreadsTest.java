package duppy.integration.scheduler.tasks;

import static duppy.api.Priority.immediate;
import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.Computation;
import duppy.api.Pool;
import duppy.api.Priority;
import duppy.integration.scheduler.fixtures.BothEngines;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class HookThreadsTest extends BothEngines {
  /** A hook may block, and a computation that is parking may be pinned or lack a carrier. */
  @Test
  void aParkNeverRunsThePoolsHooksOnTheComputationsThread() {
    record Hooked(String name, List<Predicate<? super Priority>> workers, Set<Boolean> virtual)
        implements Pool<Priority> {
      @Override
      public void enter(Priority priority, int rank) {
        virtual.add(Thread.currentThread().isVirtual());
      }
    }
    Hooked pool = new Hooked("hooked", List.of(Pool.acceptAll()), ConcurrentHashMap.newKeySet());
    build(on("domains").pool(pool));
    Callable<Boolean> body =
        () -> {
          for (int i = 0; i < 10; i++) {
            s.reschedule(immediate());
          }
          return true;
        };
    List<Computation<Boolean>> all =
        Stream.generate(() -> s.spawn(immediate(), body)).limit(10).toList();
    s.start();
    all.forEach(Computation::join);
    assertThat(pool.virtual()).containsExactly(false);
  }
}
