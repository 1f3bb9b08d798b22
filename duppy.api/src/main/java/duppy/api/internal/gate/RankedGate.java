package duppy.api.internal.gate;

import duppy.api.Cancelled;
import duppy.api.Execution;
import duppy.api.internal.band.BandAccount;
import duppy.api.internal.computation.Attachment;
import duppy.api.internal.computation.Parkable;
import duppy.api.internal.computation.Parking;
import duppy.api.internal.computation.Sections;
import duppy.api.internal.gate.Door.Lack;
import duppy.api.internal.queue.ThreadJob;
import duppy.api.internal.runner.Runner;
import duppy.api.internal.support.FullStack;
import duppy.api.internal.support.Nanos;
import duppy.api.internal.wait.Wait;
import duppy.api.internal.worker.Carrier;
import duppy.api.sync.Gate;
import duppy.api.sync.Gate.Refused.Reason;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a caller does to enter: it passes at once, or waits in the line until that decides. */
final class RankedGate implements Gate {
  private static final long TIMER_SLACK_NANOS = 30 * Nanos.MILLI;

  final Gates gates;
  final Door door;
  final Object priority;
  private final Parking parking;

  RankedGate(Gates gates, Door door, Object priority) {
    this.gates = gates;
    this.door = door;
    this.priority = priority;
    parking = gates.parking;
  }

  @Override
  public Ticket enter() {
    return enter(null, door.line.maxWaitNanos(), false);
  }

  @Override
  public Ticket enter(@Nullable Object flow) {
    return enter(flow, door.line.maxWaitNanos(), false);
  }

  @Override
  public Ticket enter(@Nullable Object flow, Duration patience) {
    return enter(flow, Math.min(Nanos.of(patience), door.line.maxWaitNanos()), false);
  }

  @Override
  public Ticket enterWhenFree(@Nullable Object flow) {
    return enter(flow, Nanos.NEVER, true);
  }

  @Override
  public Optional<Duration> maxWait() {
    return door.hasMaxWait()
        ? Optional.of(Duration.ofNanos(door.line.maxWaitNanos()))
        : Optional.empty();
  }

  private Ticket enter(@Nullable Object flow, long boundNanos, boolean isJob) {
    flow = FlowKey.of(flow);
    Parkable caller = parking.attachments().parkableCaller();
    Attachment outer = parking.attachments().of(caller);
    if (outer != null) {
      return enterInside(caller, outer, flow);
    }
    parking.beforeWait(caller != null ? caller : Parkable.ofCaller());
    GateTicket ticket = new GateTicket(this, flow, caller);
    Stay stay = ticket.newStay(caller);
    boolean isIn = false;
    try {
      Runner runner = Runner.current(parking.state());
      if (!tryPass(ticket, stay, runner, isJob)) {
        awaitTurn(ticket, stay, boundNanos, isJob);
        runner = Runner.current(parking.state());
      }
      if (caller != null) {
        parking.attachments().follow(caller, runner, true);
      }
      isIn = true;
      return ticket;
    } finally {
      if (!isIn) {
        ticket.closeUnused();
      }
    }
  }

  /** The caller may hold a connection, so it never waits. Its work counts once in each band. */
  private Ticket enterInside(@Nullable Parkable caller, Attachment outer, @Nullable Object flow) {
    FullStack.requireRoom();
    GateTicket sameBand = null;
    for (Attachment each = outer; each != null; each = each.outer()) {
      if (each.ticket() instanceof GateTicket other) {
        flow = flow != null ? flow : other.key;
        sameBand = other.gate.door.section.equals(door.section) ? other : sameBand;
      }
    }
    GateTicket ticket = new GateTicket(this, flow, caller);
    Stay stay = ticket.newStay(caller);
    gates.lock();
    try {
      if (sameBand != null && ticket.tryShareCountOf(sameBand)) {
        stay.inDemand = null;
      } else {
        door.line.pass(ticket);
      }
      ticket.begin(stay);
      ticket.goInside(stay);
    } catch (Error noFlow) {
      stay.attachment.discard();
      throw noFlow;
    } finally {
      gates.unlock();
    }
    if (caller != null) {
      parking.attachments().follow(caller, Runner.current(parking.state()), true);
    }
    return ticket;
  }

  private boolean tryPass(GateTicket ticket, Stay stay, @Nullable Runner runner, boolean isJob) {
    boolean parks = stay.kind == Stay.Kind.PARKING;
    door.costly.noteCaller(ticket, stay.kind);
    Turn turn = door.turnOf(ticket);
    boolean hasPlace =
        parks
            && !door.hasWaiters
            && (keepsItsPlace(ticket, turn, runner)
                || parking.waits().workers().hasRoomFor(turn.level, runner));
    // It would wait behind those who need the worker or the slot that it blocks.
    boolean blocksRoom =
        !parks
            && runner != null
            && runner.isInJob()
            && (Carrier.of(runner) != null || door.ownLevel.execution == Execution.THREADED);
    gates.lock();
    try {
      ticket.begin(stay);
      // Under the lock, which a drain takes when it looks for tickets.
      if (parking.state().isEnding()) {
        door.line.refuse(ticket, Reason.DRAINING);
      } else if (!isJob && parking.tasks().admission().isFull()) {
        door.line.refuse(ticket, Reason.FULL);
      } else if ((blocksRoom || hasRoom(ticket, hasPlace ? turn : null))
          && door.line.tryPass(ticket)) {
        ticket.noteLetIn();
        return true;
      }
    } finally {
      gates.unlock();
    }
    throwIfRefused(ticket, 0, 0);
    return false;
  }

  private boolean hasRoom(GateTicket ticket, @Nullable Turn withPlace) {
    Stay stay = ticket.firstStay();
    long now = door.needsTime(stay.kind) ? parking.platform().nowNanos() : Nanos.NEVER;
    return !door.isBehindOthers() && door.lackOf(ticket, withPlace, now) == Lack.NOTHING;
  }

  /**
   * With no flow to order and no wait to bound, the line would only give a ranked thread the place
   * that it has.
   */
  private boolean keepsItsPlace(GateTicket ticket, Turn turn, @Nullable Runner runner) {
    return ticket.key == null
        && turn.equals(door.ownTurn)
        && door.section.band == null
        && runner != null
        && runner.outerJob() instanceof ThreadJob own
        && own.level.equals(door.ownLevel);
  }

  private void awaitTurn(GateTicket ticket, Stay stay, long boundNanos, boolean isJob) {
    long since = parking.platform().nowNanos();
    var standing = new Entry.Standing(ticket, since, Nanos.after(since, boundNanos), isJob);
    try {
      if (stay.attachment.parkable == null && Parkable.ofCaller() != null) {
        // Another scheduler runs it, so this one cannot park it.
        var _ =
            Sections.blocking(() -> {
              waitInLine(ticket, standing);
              return ticket;
            });
      } else {
        waitInLine(ticket, standing);
      }
    } catch (Cancelled cancelled) {
      if (!parking.isEndedByStopAlone()) {
        throw cancelled;
      }
    }
    long now = parking.platform().nowNanos();
    gates.lock();
    ticket.wait = null;
    ticket.setWaking(stay, false);
    if (ticket.state != Entry.State.OVER && parking.state().isClosed()) {
      door.line.refuse(ticket, Reason.DRAINING);
    } else {
      door.line.endWait(ticket, now);
    }
    gates.admitAndUnlock();
    throwIfRefused(ticket, boundNanos, now - since);
  }

  private void waitInLine(GateTicket ticket, Entry.Standing standing) {
    Parkable parker = parking.parkerOrOutsider(true);
    Wait wait = parking.newWait(parker);
    wait.describeAs(this);
    try {
      gates.lock();
      try {
        gates.expectWaiter();
        ticket.wait = wait;
        door.line.join(ticket, standing);
      } finally {
        gates.admitAndUnlock();
      }
      // A refusal, or a turn that needs no place, may have come at once.
      if (!wait.hasEnded()) {
        wait.until(timerNanos(standing), standing.sinceNanos);
        parking.waitOut(parker, wait);
      }

    } finally {
      wait.close();
    }
  }

  /**
   * The event thread refuses the oldest as they reach the {@code maxWait}, many in one round. A
   * timer that fired for each would cost a twentieth of the cores, so it is only there in case.
   */
  private long timerNanos(Entry.Standing standing) {
    long boundNanos = standing.deadlineNanos - standing.sinceNanos;
    return boundNanos < door.line.maxWaitNanos() || !parking.platform().isRealTime()
        ? standing.deadlineNanos
        : Nanos.after(standing.deadlineNanos, Math.min(boundNanos / 8, TIMER_SLACK_NANOS));
  }

  /** Nobody changes a refusal, and the caller has held the lock since. */
  private void throwIfRefused(GateTicket ticket, long boundNanos, long waitedNanos) {
    Reason reason = ticket.refusal;
    if (reason != null) {
      Object key = ticket.key;
      gates.tracer.refused(
          priority, () -> key == null ? null : Section.nameOf(key), reason.name(), waitedNanos);
      throw new Refused(reason, "The gate of " + priority + explain(reason, boundNanos));
    }
  }

  private String explain(Reason reason, long boundNanos) {
    BandAccount band = door.section.band;
    return switch (reason) {
      case FULL ->
          parking.tasks().admission().isFull() || band == null
              ? " is full: the scheduler has reached its maxPending."
              : " is full: the "
                  + band.limits
                  + " has reached its maxPending of "
                  + band.limits.pending()
                  + ".";
      case WAITED_TOO_LONG ->
          " had no room within "
              + Duration.ofNanos(boundNanos)
              + (boundNanos < door.line.maxWaitNanos()
                  ? ", which is the caller's patience."
                  : ", which is the maxWait of the " + Objects.requireNonNull(band).limits + ".");
      case DRAINING ->
          parking.state().isClosed()
              ? " is shut: the scheduler has stopped."
              : " is shut: the scheduler is draining.";
    };
  }

  @Override
  public String toString() {
    return "the gate of " + priority;
  }
}
