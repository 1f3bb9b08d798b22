package duppy.api.internal.engine;

import duppy.api.internal.ready.Job;
import java.util.function.Supplier;

/** Something that waits outside the queues and timers, which a stop and a snapshot must find. */
public interface Party {
  /** Ends its waits, for a stop or a crash. It may be called again, and must not run user code. */
  void abort();

  default void describe(Census census) {}

  /** Is told who waits. The description is made only for a dump. */
  interface Census {
    void waiting(Job job, Supplier<String> description);
  }
}
