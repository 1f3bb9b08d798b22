package duppy.api.internal.executor;

import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;

/**
 * A future that takes its command out of the scheduler when it is cancelled. {@link FutureTask#run}
 * does not return while a {@code cancel(true)} is under way, so that interrupt cannot reach the
 * next task.
 */
class CommandFuture<V extends @Nullable Object> extends FutureTask<V> {
  private volatile @Nullable Command command;

  CommandFuture(Callable<V> callable) {
    super(callable);
  }

  /** Names the command that is to run this next. */
  final void runBy(Command next) {
    // Pairs with done(), which reads the command after the cancel: one sees the other.
    command = next;
    if (isCancelled()) {
      next.withdraw();
    }
  }

  @Override
  protected void done() {
    Command last = command;
    command = null;
    if (last != null && isCancelled()) {
      last.withdraw();
    }
  }
}
