package duppy.api.internal.gate;

import duppy.api.internal.band.BandAccount;
import duppy.api.internal.queue.Job;
import duppy.api.internal.queue.Lane;
import duppy.api.internal.queue.PriorityLevel;
import duppy.api.internal.support.Nanos;
import duppy.api.internal.worker.Shared;
import duppy.api.internal.worker.Workers;
import org.jspecify.annotations.Nullable;

/**
 * Whether there is room for the next of one {@link Line}. The lock of the gates guards it.
 *
 * <p>It is also a job, which stands last in its rank while the next needs a place. So the rules
 * that choose among jobs say when a place is free, and a band's share holds for its gate too.
 */
final class Door extends Job {
  /** What the next waiter lacks. */
  enum Lack {
    NOTHING,
    /** This job must run. */
    PLACE,
    /** Nothing will announce that it has come. */
    CORE,
    /** Another waiter must go on, here or at the permits. */
    PROGRESS
  }

  final Line line;
  final Section section;

  /** The level of those inside. */
  final PriorityLevel ownLevel;

  /** Whether anybody waits. Read without the lock, as a hint. */
  volatile boolean hasWaiters;

  Lack lack = Lack.NOTHING;

  /** From the decision to queue this job until it runs. */
  boolean isQueued;

  @Nullable Door nextToQueue;

  private final Gates gates;
  private final Shared shared;
  private final Workers workers;

  Door(Gates gates, Section section, Object priority, PriorityLevel level) {
    super(priority, level.outsideBatch());
    this.gates = gates;
    this.section = section;
    ownLevel = level;
    shared = gates.parking.tasks().shared();
    workers = gates.parking.waits().workers();
    line = new Line(section.band, section.lines, gates::noteDecided);
  }

  boolean hasMaxWait() {
    return line.maxWaitNanos() != Nanos.NEVER;
  }

  int cores() {
    return workers.countFor(ownLevel);
  }

  /** Returns whether {@link #lackOf} needs the time. */
  boolean needsTime(Stay.Kind kind) {
    BandAccount band = section.band;
    return band != null
        && hasMaxWait()
        && (kind == Stay.Kind.PLAIN_VIRTUAL || band.permitWaits.count() > 0);
  }

  /** Returns whether anybody waits here, or at a more urgent gate of the band. */
  boolean isBehindOthers() {
    for (int i = 0; i < section.doors.size(); i++) {
      Door other = section.doors.get(i);
      if (other.hasWaiters && (other.equals(this) || other.ownLevel.rank < ownLevel.rank)) {
        return true;
      }
    }
    return false;
  }

  Lack lackOf(Stay.Kind kind, boolean hasPlace, long nowNanos) {
    BandAccount band = section.band;
    if (band != null && hasMaxWait() && band.permitWaits.areMoving(nowNanos)) {
      return Lack.PROGRESS;
    }
    if (kind == Stay.Kind.PARKING) {
      return hasPlace ? Lack.NOTHING : Lack.PLACE;
    }
    if (band != null && !hasPlace && hasBacklog(band)) {
      return Lack.PLACE;
    }
    if (hasMaxWait() && kind == Stay.Kind.PLAIN_VIRTUAL) {
      return section.cores.isBelow(cores(), nowNanos) ? Lack.NOTHING : Lack.CORE;
    }
    // One at a time, or the whole line would be on its way before the first had reached the
    // permits.
    return hasMaxWait() && section.waking > 0 ? Lack.PROGRESS : Lack.NOTHING;
  }

  private boolean hasBacklog(BandAccount band) {

    return shared.chooser().hasReady(band.limits.ranks() & ownLevel.ranksAsUrgent());
  }

  @Override
  public void run() {
    gates.placeIsFree(this);
  }

  @Override
  public Lane lane() {
    return Lane.GATE;
  }
}
