package duppy.micrometer;

import duppy.api.Scheduler;
import duppy.api.Snapshot;
import io.micrometer.core.instrument.Clock;
import java.util.concurrent.TimeUnit;

/** The snapshot that meters share, since taking one walks the queues. */
final class RecentSnapshot {
  private static final long MAX_AGE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  private record Taken(Snapshot snapshot, long atNanos) {}

  private final Scheduler<?> scheduler;
  private final Clock clock;
  private Taken latest;

  RecentSnapshot(Scheduler<?> scheduler, Clock clock) {
    this.scheduler = scheduler;
    this.clock = clock;
    latest = take();
  }

  /** One reader renews it at a time, so that no counter goes backwards. */
  synchronized Snapshot get() {
    if (clock.monotonicTime() - latest.atNanos >= MAX_AGE_NANOS) {
      latest = take();
    }
    return latest.snapshot;
  }

  /** Its age counts from its end, or one that is slow to take would never be shared. */
  private Taken take() {
    return new Taken(scheduler.snapshot(), clock.monotonicTime());
  }
}
