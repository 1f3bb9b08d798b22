package duppy.api.internal.executor;

import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;

/**
 * A future that takes its job out of the scheduler when it is cancelled. {@link FutureTask#run}
 * does not return while a {@code cancel(true)} is under way, so that interrupt cannot reach the
 * next task.
 */
class JobFuture<V extends @Nullable Object> extends FutureTask<V> {
  private volatile @Nullable Job job;

  JobFuture(Callable<V> callable) {
    super(callable);
  }

  /** Names the job that is on the roster to run this next. */
  final void runBy(Job next) {
    // Pairs with done(), which runs after the cancel and then reads the job: one sees the other.
    job = next;
    if (isCancelled()) {
      next.withdraw();
    }
  }

  @Override
  protected void done() {
    Job last = job;
    job = null;
    if (last != null && isCancelled()) {
      last.withdraw();
    }
  }
}
