package duppy.integration.scheduler.sync;

import static duppy.api.Priority.direct;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.Computation;
import duppy.api.Scheduler;
import duppy.api.internal.engine.Leftovers;
import duppy.testkit.VirtualScheduler;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Each {@link RandomTree} in virtual time, where a seed replays the order too. */
class ScopeTreeModelTest {
  private static final List<String> POOLS = List.of("domains:1", "domains:2", "growing:1-2");

  @Property(seed = "1")
  void nothingOutlivesItsScopeAndEachFailureIsReportedOnce(@ForAll long seed) {
    Random random = new Random(seed);
    List<Throwable> errors = new ArrayList<>();
    var builder =
        Scheduler.standard()
            .pool(POOLS.get(random.nextInt(POOLS.size())))
            .maxBlocking(3)
            .onStall(_ -> {})
            .onError((_, failure) -> errors.add(failure));
    try (var s = VirtualScheduler.of(builder, seed)) {
      s.start();
      RandomTree tree =
          new RandomTree(s, random.nextLong(), ofSeconds(1), () -> s.spend(ofSeconds(2)));
      Computation<?> root = s.launch(direct(10), tree::run);
      if (random.nextInt(3) == 0) {
        s.advance(ofSeconds(random.nextInt(5)));
        root.cancel();
      }
      for (int seconds = 0; seconds < 1_000 && !root.result().isDone(); seconds++) {
        s.advance(ofSeconds(1));
      }
      assertThat(root.result().isDone()).as(s::dump).isTrue();
      errors.forEach(tree::reported);
      tree.check();
      assertThat(s.snapshot().counts()).isEmpty();
      assertThat(Leftovers.hasTimer(s)).isFalse();
      tree.checkTasks(true);
    }
  }
}
