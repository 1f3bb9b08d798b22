package duppy.api.internal.worker;

import duppy.api.internal.admission.Chooser;
import duppy.api.internal.platform.Platform;
import duppy.api.internal.queue.Partitions;
import duppy.api.internal.runner.EventThreadWaker;
import duppy.api.internal.runner.RunState;
import duppy.api.internal.timer.Timers;
import java.util.function.LongSupplier;

/** What all the workers of one scheduler share. */
public record Shared(
    Platform platform,
    RunState state,
    Partitions partitions,
    Chooser chooser,
    Timers timers,
    EventThreadWaker waker)
    implements LongSupplier {
  /** Returns the time. */
  @Override
  public long getAsLong() {
    return platform.nowNanos();
  }
}
