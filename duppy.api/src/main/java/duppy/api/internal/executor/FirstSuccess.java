package duppy.api.internal.executor;

import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * {@code invokeAny}. The JDK's own hides each future inside another, so it would wait for ever for
 * a task that the scheduler's stop has dropped.
 */
final class FirstSuccess {
  private FirstSuccess() {}

  static <T extends @Nullable Object> T among(
      Collection<? extends Callable<T>> tasks, Executor executor, long timeoutNanos)
      throws InterruptedException, ExecutionException, TimeoutException {
    long start = System.nanoTime();
    BlockingQueue<Future<T>> ended = new LinkedBlockingQueue<>();
    List<CommandFuture<T>> futures =
        tasks.stream().map(task -> FirstSuccess.<T>announcingTo(ended, task)).toList();
    if (futures.isEmpty()) {
      throw new IllegalArgumentException("invokeAny needs at least one task.");
    }
    try {
      futures.forEach(executor::execute);
      ExecutionException lastFailure = null;
      for (int left = futures.size(); left > 0; left--) {
        Future<T> next =
            ended.poll(timeoutNanos - (System.nanoTime() - start), TimeUnit.NANOSECONDS);
        if (next == null) {
          throw new TimeoutException("No task of invokeAny succeeded in time.");
        }
        try {
          return next.get();
        } catch (ExecutionException failure) {
          lastFailure = failure;
        } catch (CancellationException dropped) {
          lastFailure = new ExecutionException(dropped);
        }
      }
      throw Objects.requireNonNull(lastFailure);
    } finally {
      // Youngest first, or an interrupted task would make room for one about to be cancelled.
      futures.reversed().forEach(future -> future.cancel(true));
    }
  }

  private static <T extends @Nullable Object> CommandFuture<T> announcingTo(
      BlockingQueue<Future<T>> ended, Callable<T> task) {
    return new CommandFuture<T>(task) {
      @Override
      protected void done() {
        super.done();
        ended.add(this);
      }
    };
  }
}
