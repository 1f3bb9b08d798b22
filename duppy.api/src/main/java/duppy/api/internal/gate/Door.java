package duppy.api.internal.gate;

import duppy.api.internal.band.BandAccount;
import duppy.api.internal.queue.PriorityLevel;
import duppy.api.internal.support.Nanos;
import duppy.api.internal.worker.Shared;
import duppy.api.internal.worker.Workers;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Whether there is room for a waiter of one {@link Line}. The lock of the gates guards it. */
final class Door {
  /** What a waiter lacks. */
  enum Lack {
    NOTHING,
    /** The door's own turn must run. */
    PLACE,
    /** Its lower turn must run, since the waiter gives way. */
    LOWER_PLACE,
    /** The waiter is costly, and too soon after the last such. */
    TIME,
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

  final Turn ownTurn;
  final @Nullable Turn lowerTurn;
  final CostlyFlows costly;

  /** Kept, so that a search takes no memory. */
  private final Predicate<@Nullable Object> isCheap;

  private final Shared shared;
  private final Workers workers;

  Door(Gates gates, Section section, Object priority, PriorityLevel level) {
    this.section = section;
    ownLevel = level;
    shared = gates.parking.tasks().shared();
    workers = gates.parking.waits().workers();
    line = new Line(section.band, section.lines, gates::noteDecided);
    costly = new CostlyFlows(shared, level);
    isCheap = costly::isCheap;
    ownTurn = new Turn(gates, this, priority, level.outsideBatch());
    PriorityLevel lower = costly.lowerLevel;
    lowerTurn = lower == null ? null : new Turn(gates, this, priority, lower);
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

  /** Returns the turn whose place a waiter needs. */
  Turn turnOf(GateTicket ticket) {
    return lowerTurn != null && costly.givesWay(ticket) ? lowerTurn : ownTurn;
  }

  /** If a turn is given, a place is free at its rank. */
  Lack lackOf(GateTicket ticket, @Nullable Turn withPlace, long nowNanos) {
    Stay.Kind kind = ticket.firstStay().kind;
    boolean hasPlace = withPlace != null;
    BandAccount band = section.band;
    if (band != null && hasMaxWait() && band.permitWaits.areMoving(nowNanos)) {
      return Lack.PROGRESS;
    }
    if (costly.isCostly(ticket) && costly.isTooSoon()) {
      return Lack.TIME;
    }
    if (!turnOf(ticket).equals(ownTurn) && !Objects.equals(withPlace, lowerTurn)) {
      return Lack.LOWER_PLACE;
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

  /** Returns a cheap waiter that may go ahead of the next, which lacks that. */
  @Nullable GateTicket nextToPass(Lack lack, long nowNanos) {
    // The time of other callers does not count against the allowance.
    return mayBePassed(lack, nowNanos)
            && line.nextOf(isCheap, nowNanos) instanceof GateTicket cheap
            && cheap.isPreemptible
        ? cheap
        : null;
  }

  /** Until its turn has had a chance, or with no costly work in its way, both want one place. */
  private boolean mayBePassed(Lack lack, long nowNanos) {
    return (lack == Lack.TIME
            || (lack == Lack.LOWER_PLACE
                && lowerTurn != null
                && lowerTurn.isQueued
                && workers.anyRunsAt(lowerTurn.level.rank)))
        && costly.mayCheapGoAhead(nowNanos);
  }

  private boolean hasBacklog(BandAccount band) {
    return shared.chooser().hasReady(band.limits.ranks() & ownLevel.ranksAsUrgent());
  }
}
