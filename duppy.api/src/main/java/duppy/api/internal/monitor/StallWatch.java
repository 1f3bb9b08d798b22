package duppy.api.internal.monitor;

import duppy.api.Stall;
import duppy.api.internal.engine.Core;
import duppy.api.internal.support.Nanos;
import duppy.api.internal.thread.Host;
import duppy.api.internal.thread.Seat;
import java.time.Duration;
import java.util.List;

/**
 * Reports, once each, a body that holds a worker or the turn, and a budget that stays exhausted.
 */
public final class StallWatch {
  private final Core core;
  private long starvedSinceNanos = Nanos.NEVER;
  private boolean starvationReported;

  public StallWatch(Core core) {
    this.core = core;
  }

  /** For the event thread, after the round's {@link #forgetEndedStarvation}. */
  public void observe(long nowNanos) {
    long threshold = core.settings.stallAfterNanos();
    for (Seat seat : core.crew.seats()) {
      Sighting sighting = seat.sighting;
      sighting.observe(seat, nowNanos);
      if (!sighting.reported
          && holdsOthersUp(seat)
          && sighting.ageNanos(seat, nowNanos) >= threshold) {
        sighting.reported = true;
        Running.in(seat).ifPresent(body -> report(Stall.Kind.WORKER, body.age(), List.of(body)));
      }
    }
    if (!isTimingStarvation()) {
      starvedSinceNanos = core.ranked.isStarvedOfSlots() ? nowNanos : Nanos.NEVER;
    } else if (!starvationReported && nowNanos - starvedSinceNanos >= threshold) {
      List<Running> holders = Running.all(core, seat -> seat.role == Host.Role.AUXILIARY);
      if (!holders.isEmpty()) {
        starvationReported = true;
        report(Stall.Kind.BUDGET, Duration.ofNanos(nowNanos - starvedSinceNanos), holders);
      }
    }
  }

  /** For each round of the event thread, any of which may be its last for long. */
  public void forgetEndedStarvation() {
    if (isTimingStarvation() && !core.ranked.isStarvedOfSlots()) {
      starvedSinceNanos = Nanos.NEVER;
      starvationReported = false;
    }
  }

  /** If so, a long sleep would pass for a long starvation. For the event thread. */
  public boolean isTimingStarvation() {
    return starvedSinceNanos != Nanos.NEVER;
  }

  private boolean holdsOthersUp(Seat seat) {
    return core.settings.runsThreadedInPlace() ? seat.holdsTurn() : seat.worker != null;
  }

  private void report(Stall.Kind kind, Duration duration, List<Running> holders) {
    core.report(() -> {
      if (core.tracer != null) {
        core.tracer.stalled(kind, duration, holders.getFirst());
      }
      core.settings.onStall(kind, duration, holders);
    });
  }
}
