package duppy.api;

import duppy.api.internal.queue.Partitions;
import java.util.List;
import java.util.function.Predicate;

/**
 * The policy of a scheduler's workers. The scheduler owns the threads and the queues.
 *
 * @param <P> the application's priority type
 */
public interface Pool<P> {
  /**
   * {@return the predicate of a worker that takes any task} The scheduler need not call it.
   *
   * @param <P> the application's priority type
   */
  static <P> Predicate<P> acceptAll() {
    return Partitions.acceptAll();
  }

  /** {@return the name that snapshots and errors show} */
  String name();

  /**
   * {@return one predicate for each worker to start with, which says what that worker accepts} It
   * is read once. There may be 1 to 1,024 workers, or 64 at most unless all are {@link #acceptAll}.
   * The predicates are called by whichever thread adds a task or parks.
   */
  List<Predicate<? super P>> workers();

  /** {@return whether a worker runs Threaded tasks itself, with no budget} It is read once. */
  default boolean runsThreadedInPlace() {
    return false;
  }

  /**
   * Called before a body or a slice of a computation runs, and after {@code unlocked} or a wait
   * inside {@code blocking}. It may block. If it throws, the failure goes to {@code onError} and
   * the body runs all the same.
   *
   * @param priority the priority of the body
   * @param rank its rank, from 0 to 63
   */
  default void enter(P priority, int rank) {}

  /**
   * Called once for each {@link #enter}, though not always by the same thread.
   *
   * @param priority the priority of the body
   */
  default void leave(P priority) {}

  /**
   * {@return whether {@link #enter} or {@link #leave} does anything} A pool that says no lets the
   * portable engine resume computations faster.
   */
  default boolean hasHooks() {
    return true;
  }

  /**
   * Called on the reporter thread when ready work has found every worker busy for {@code
   * growAfter}.
   *
   * @param workers how many there are now
   * @return whether to add a worker, which accepts every priority
   */
  default boolean shouldGrow(int workers) {
    return false;
  }
}
