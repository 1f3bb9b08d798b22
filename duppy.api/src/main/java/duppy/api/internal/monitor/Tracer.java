package duppy.api.internal.monitor;

import duppy.api.Stall;
import duppy.api.internal.ready.Job;
import duppy.api.internal.thread.Seat;
import duppy.api.internal.wait.Wait;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Records what the engine does. It keeps the engine from linking against {@code jdk.jfr}. */
public interface Tracer {
  /** Runs the job, and records that. */
  void run(Job job, Seat seat) throws Exception;

  /** Returns what to run, on the same thread, when the park is over. */
  Runnable parkBegan(Object priority, @Nullable Wait wait);

  void stalled(Stall.Kind kind, Duration duration, Running holder);

  void grew(String pool, int workers);
}
