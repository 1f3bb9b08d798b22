package duppy.api.internal.runner;

import duppy.api.Snapshot;
import duppy.api.Stall;
import duppy.api.internal.queue.Job;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Records what the engine does. It keeps the engine from linking against {@code jdk.jfr}. */
public interface Tracer {
  Tracer NONE = new Tracer() {};

  /** Runs the job, and records that. */
  default void run(Job job, Runner runner) throws Exception {
    job.run();
  }

  /** Returns what to run, on the same thread, when the park is over. */
  default Runnable parkBegan(Object priority, @Nullable Object awaited) {
    return () -> {};
  }

  default void stalled(Stall<?> stall) {}

  default void tickWasLate(Object priority, long latenessNanos, long periodNanos, String holders) {}

  /** Called by the thread that a gate has refused. */
  default void refused(
      Object priority, Supplier<@Nullable String> flow, String reason, long waitedNanos) {}

  /** Records these counts now and then, until what it returns is run. */
  default Runnable recordGates(Supplier<List<Snapshot.GateCount>> counts) {
    return () -> {};
  }

  default void grew(String pool, int workers) {}
}
