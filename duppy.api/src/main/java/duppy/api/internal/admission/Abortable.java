package duppy.api.internal.admission;

import duppy.api.internal.queue.Job;
import java.util.function.BiConsumer;
import java.util.function.Supplier;

/** Work that waits outside the queues and timers, where a stop and a snapshot must find it. */
public interface Abortable {
  /** Ends its waits, for a stop or a crash. It may be called again, and must not run user code. */
  void abort();

  /** Returns whether a drain that ends at {@code deadlineNanos} waits for it. */
  default boolean holdsUpDrain(long deadlineNanos) {
    return false;
  }

  /** Visits each job that waits, with a description that is made only for a dump. */
  default void forEachWaiting(BiConsumer<Job, Supplier<Waiting>> visitor) {}
}
