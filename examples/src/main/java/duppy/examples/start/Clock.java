package duppy.examples.start;

import duppy.api.Handle;
import duppy.api.Priority;
import duppy.api.Scheduler;
import java.time.Duration;
import java.util.function.Consumer;

/** A clock that reports how long it was held up. */
final class Clock {
  private Clock() {}

  static Handle start(Scheduler<Priority> scheduler, Duration period, Consumer<Duration> heldUp) {
    return scheduler.every(
        Priority.direct(0),
        period,
        tick -> heldUp.accept(tick.lateness().plus(period.multipliedBy(tick.skipped()))));
  }
}
