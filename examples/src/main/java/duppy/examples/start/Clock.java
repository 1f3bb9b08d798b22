package duppy.examples.start;

import java.util.function.Consumer;
import java.time.Duration;
import duppy.api.Handle;
import duppy.api.Priority;
import duppy.api.Scheduler;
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
