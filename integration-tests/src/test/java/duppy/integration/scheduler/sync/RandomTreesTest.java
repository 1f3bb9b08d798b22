package duppy.integration.scheduler.sync;

import static java.time.Duration.ofNanos;

import duppy.api.internal.engine.Leftovers;
import duppy.integration.scheduler.fixtures.EachCaller;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

/** Each {@link RandomTree} on two real workers, where timeouts and cancels race with the rest. */
class RandomTreesTest extends EachCaller {
  private static final int TREES = Integer.getInteger("model.tries", 100);

  @Test
  void nothingOutlivesItsScopeAndEachFailureIsReportedOnce() {
    start(on("domains:2").maxBlocking(3));
    Random random = new Random(1);
    for (int i = 0; i < TREES; i++) {
      RandomTree tree =
          new RandomTree(
              s, random.nextLong(), ofNanos(50_000), () -> LockSupport.parkNanos(100_000));
      CompletableFuture<Boolean> began = new CompletableFuture<>();
      Caller<Boolean> caller =
          begin(() -> {
            began.complete(true);
            tree.run();
            return true;
          });
      if (random.nextInt(3) == 0 && began.join()) {
        compute(random.nextInt(400_000));
        caller.cancel();
      }
      caller.value();
      while (!errors.isEmpty()) {
        tree.reported(errors.remove());
      }
      tree.check();
      until(() -> s.snapshot().counts().isEmpty() && !Leftovers.hasTimer(s));
    }
  }

  @Test
  void aStopOrACloseAtAnyMomentLosesNoTaskAndNoFailure() {
    Random random = new Random(2);
    for (int i = 0; i < TREES; i++) {
      start(on("domains:2").maxBlocking(3));
      RandomTree tree =
          new RandomTree(
              s, random.nextLong(), ofNanos(50_000), () -> LockSupport.parkNanos(100_000));
      CompletableFuture<Boolean> began = new CompletableFuture<>();
      Caller<Boolean> caller =
          begin(() -> {
            began.complete(true);
            tree.run();
            return true;
          });
      began.join();
      compute(random.nextInt(400_000));
      if (random.nextInt(4) == 0) {
        caller.cancel();
        compute(random.nextInt(100_000));
      }
      boolean closes = random.nextBoolean();
      (closes ? (Runnable) s::close : (Runnable) s::stop).run();
      caller.value();
      while (!errors.isEmpty()) {
        tree.reported(errors.remove());
      }
      tree.check();
      tree.checkTasks(closes);
    }
  }
}
