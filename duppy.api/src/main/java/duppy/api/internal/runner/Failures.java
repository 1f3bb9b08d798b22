package duppy.api.internal.runner;

import duppy.api.Cancelled;
import duppy.api.internal.support.Log;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Counts failures and gives them to {@code onError}. Nothing here throws. */
public final class Failures {
  private final RunState state;
  private final BiConsumer<Object, ? super Throwable> onError;
  private final LongAdder count = new LongAdder();

  public Failures(RunState state, BiConsumer<Object, ? super Throwable> onError) {
    this.state = state;
    this.onError = onError;
  }

  public long count() {
    return count.sum();
  }

  public void report(Object priority, Throwable failure) {
    report(priority, failure, state.isClosed());
  }

  /** A close promises to run a task, so one that it refuses a wait has failed. */
  public void reportOfTask(Object priority, Throwable failure) {
    boolean wasRefused =
        failure instanceof Cancelled
            && failure.getSuppressed().length > 0
            && failure.getSuppressed()[0] instanceof RejectedExecutionException;
    report(priority, failure, wasRefused ? state.isStopping() : state.isClosed());
  }

  private void report(Object priority, Throwable failure, boolean expectsCancel) {
    try {
      if (!(expectsCancel && failure instanceof Cancelled)) {
        count.increment();
        onError.accept(priority, failure);
      }
    } catch (Throwable ofHandler) {
      Log.onErrorFailed(failure, ofHandler);
    }
  }

  /** Closes a result that a cancel has left nobody to receive. */
  public void closeUnwanted(Object priority, @Nullable Object result) {
    try {
      if (result instanceof AutoCloseable resource) {
        resource.close();
      }
    } catch (Throwable failure) {
      report(priority, failure);
    }
  }
}
