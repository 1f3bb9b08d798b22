package duppy.examples.computations;

import duppy.api.Async;
import duppy.api.Priority;
import duppy.api.Scheduler;
import java.time.Duration;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** Saves when woken, and tries again until it works. */
public final class Autosave {
  private Autosave() {}

  public static Async start(Scheduler<Priority> scheduler, BooleanSupplier save, Duration retry) {
    return scheduler.async(
        Priority.threaded(50), () -> save.getAsBoolean() ? Optional.empty() : Optional.of(retry));
  }
}
