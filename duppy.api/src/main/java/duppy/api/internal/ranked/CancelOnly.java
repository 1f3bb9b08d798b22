package duppy.api.internal.ranked;

import java.util.concurrent.Delayed;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;

/** The future of a virtual thread's timeout, which the JDK only ever cancels. */
interface CancelOnly extends ScheduledFuture<Object> {
  @Override
  default boolean cancel(boolean mayInterruptIfRunning) {
    return false;
  }

  @Override
  default long getDelay(TimeUnit unit) {
    throw new UnsupportedOperationException();
  }

  @Override
  default int compareTo(Delayed other) {
    throw new UnsupportedOperationException();
  }

  @Override
  default boolean isCancelled() {
    throw new UnsupportedOperationException();
  }

  @Override
  default boolean isDone() {
    throw new UnsupportedOperationException();
  }

  @Override
  default Object get() {
    throw new UnsupportedOperationException();
  }

  @Override
  default Object get(long timeout, TimeUnit unit) {
    throw new UnsupportedOperationException();
  }
}
