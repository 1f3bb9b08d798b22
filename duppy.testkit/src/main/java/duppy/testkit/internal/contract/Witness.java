package duppy.testkit.internal.contract;

import duppy.api.Pool;
import duppy.api.Priority;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;

/** Stands between the engine and the pool under test, and notes what passes. */
final class Witness implements Pool<Priority> {
  final AtomicInteger inside = new AtomicInteger();
  final AtomicInteger mostInside = new AtomicInteger();
  final CompletableFuture<Boolean> firstAnswerToSaturation = new CompletableFuture<>();
  volatile boolean hasAskedToGrow;

  private final Pool<Priority> pool;
  private final List<Predicate<? super Priority>> workers;
  private final boolean inPlace;

  Witness(Pool<Priority> pool) {
    this.pool = pool;
    workers = List.copyOf(pool.workers());
    inPlace = pool.runsThreadedInPlace();
  }

  @Override
  public String name() {
    return pool.name();
  }

  @Override
  public List<Predicate<? super Priority>> workers() {
    return workers;
  }

  @Override
  public boolean runsThreadedInPlace() {
    return inPlace;
  }

  @Override
  public void enter(Priority priority, int rank) {
    pool.enter(priority, rank);
    mostInside.accumulateAndGet(inside.incrementAndGet(), Math::max);
  }

  @Override
  public void leave(Priority priority) {
    inside.decrementAndGet();
    pool.leave(priority);
  }

  @Override
  public boolean shouldGrow(int count) {
    try {
      boolean answer = pool.shouldGrow(count);
      if (answer) {
        hasAskedToGrow = true;
      }
      firstAnswerToSaturation.complete(answer);
      return answer;
    } catch (RuntimeException | Error failure) {
      firstAnswerToSaturation.completeExceptionally(failure);
      throw failure;
    }
  }
}
