package duppy.api.internal.gate;

import duppy.api.Execution;
import duppy.api.internal.computation.Attachment;
import duppy.api.internal.computation.Attachments;
import duppy.api.internal.computation.Parkable;
import duppy.api.internal.fair.NodeList;
import duppy.api.internal.queue.PriorityLevel;
import duppy.api.internal.runner.Runner;
import duppy.api.internal.support.FullHeap;
import duppy.api.internal.support.FullStack;
import duppy.api.internal.wait.Wait;
import duppy.api.sync.Gate;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** An entry, and the threads that are attached to it. The lock of the gates guards it. */
final class GateTicket extends Entry implements Gate.Ticket, Attachment.Ticket {
  private static final Consumer<GateTicket> SETTLE = GateTicket::settle;

  final RankedGate gate;

  /** Whether a ranked thread took it, at a priority whose work computes on the workers. */
  final boolean isPreemptible;

  /** Set until it is let in or refused, if its thread waits for that. */
  @Nullable Wait wait;

  // Handed from the lock's holder to itself, for when the lock is free.
  @Nullable Wait toResume;
  @Nullable GateTicket nextDecided;

  private final Gates gates;
  private final Door door;
  private @Nullable Stay stays;

  private boolean isClosed;

  /** The ticket that is counted for it: itself, or an outer one of the same band. */
  private GateTicket counted = this;

  /** How many open tickets this one is counted for. */
  private int sharers = 1;

  /** Time that its flow has not been charged for yet. */
  private long owedNanos;

  /** Whether it is counted as costly work that is inside. */
  private boolean isPaced;

  /** A hint, written by whoever has run one of its threads. */
  private long computedNanos;

  GateTicket(RankedGate gate, @Nullable Object flow, @Nullable Parkable caller) {
    super(flow);
    this.gate = gate;
    gates = gate.gates;
    door = gate.door;
    isPreemptible =
        caller != null
            && caller.isRankedThread()
            && !caller.isBlocking()
            && door.ownLevel.execution == Execution.DIRECT;
  }

  /** Makes the caller's stay, which it must then {@link #begin}. */
  Stay newStay(@Nullable Parkable caller) {
    Stay.Kind kind =
        caller != null
            ? caller.isBlocking() ? Stay.Kind.BLOCKING : Stay.Kind.PARKING
            : Thread.currentThread().isVirtual() && Parkable.ofCaller() == null
                ? Stay.Kind.PLAIN_VIRTUAL
                : Stay.Kind.BLOCKING;
    boolean isWatched = kind == Stay.Kind.PLAIN_VIRTUAL && door.hasMaxWait();
    if (isWatched && !door.section.hasCarriers) {
      gates.addCarriersFor(door);
    }
    Stay stay = new Stay(new Attachment(caller, this, gate.priority, door.ownLevel), kind);
    if (isWatched) {
      stay.inDemand = new NodeList.Node<>(stay);
    }
    attachments().prepare(stay.attachment);
    return stay;
  }

  /** Under the lock. */
  void begin(Stay stay) {
    stay.next = stays;
    stays = stay;
    stay.attachment.begin();
  }

  /** Under the lock. */
  void goInside(Stay stay) {
    stay.attachment.goInside();
    if (stay.inDemand != null) {
      door.section.cores.add(stay.inDemand);
    }
    if (stay.attachment.parkable == null) {
      stay.sinceNanos = gates.parking.platform().nowNanos();
    }
  }

  /** Under the lock. Returns false if that count has ended. */
  boolean tryShareCountOf(GateTicket outer) {
    if (outer.counted.sharers == 0) {
      return false;
    }
    counted = outer.counted;
    counted.sharers++;
    return true;
  }

  /** Returns the stay of the thread that entered, while that waits. */
  Stay firstStay() {
    return Objects.requireNonNull(stays);
  }

  /** Under the lock, when the line has let it in. */
  void noteLetIn() {
    goInside(firstStay());
    isPaced = door.costly.noteEntered(this);
  }

  /** As {@link #noteLetIn}, for one whose thread waits. */
  void noteAdmitted() {
    noteLetIn();
    setWaking(firstStay(), firstStay().kind != Stay.Kind.PARKING);
  }

  void setWaking(Stay stay, boolean isWaking) {
    if (stay.isWaking != isWaking) {
      stay.isWaking = isWaking;
      if (stay.kind == Stay.Kind.BLOCKING) {
        door.section.waking += isWaking ? 1 : -1;
      }
    }
  }

  @Override
  public void attach() {
    FullStack.requireRoom();
    Parkable caller = attachments().parkableCaller();
    Stay stay = newStay(caller);
    gates.lock();
    boolean attaches = !isClosed && stayOfCaller() == null;
    if (attaches) {
      begin(stay);
      goInside(stay);
    } else {
      stay.attachment.discard();
    }
    gates.unlock();
    follow(caller, attaches);
  }

  @Override
  public void detach() {
    var _ = leave(false);
  }

  @Override
  public void close() {
    // Afterwards, since leaving charges for the caller's last stretch.
    if (leave(true) && isPreemptible && equals(piece())) {
      door.costly.noteEnded(this, computedNanos, door);
    }
  }

  /** Returns the ticket of the whole piece of work: an outer one of the same door, or this. */
  private GateTicket piece() {
    return counted.door.equals(door) ? counted : this;
  }

  /** Closes one whose work never began, and so says nothing of what its flow costs. */
  void closeUnused() {
    var _ = leave(true);
  }

  @Override
  public void abandon() {
    FullStack.requireRoomToEnd();
    gates.lock();
    if (!isClosed) {
      door.line.noteAbandoned(this);
    }
    gates.unlock();
    closeUnused();
  }

  /** Returns whether this call has closed it. */
  private boolean leave(boolean closes) {
    FullStack.requireRoomToEnd();
    gates.lock();
    boolean closesNow = closes && !isClosed;
    Stay own = stayOfCaller();
    try {
      if (own != null) {
        end(own);
      }
      if (closesNow) {
        closeLocked();
      }
    } finally {
      gates.admitAndUnlock();
    }
    // Another thread may have ended its attachment, and could not move it.
    Parkable caller = own != null ? own.attachment.parkable : attachments().parkableCaller();
    if (own != null || (caller != null && Attachments.hasEnded(caller))) {
      follow(caller, true);
    }
    return closesNow;
  }

  private void closeLocked() {
    isClosed = true;
    while (stays != null) {
      end(stays);
    }
    wait = null;
    if (isPaced) {
      door.costly.noteLeft();
    }
    if (--counted.sharers == 0) {
      counted.door.line.leave(counted);
    }
  }

  private void follow(@Nullable Parkable caller, boolean hasChanged) {
    attachments().forgetEnded(caller);
    if (caller != null && hasChanged) {
      attachments().follow(caller, Runner.current(gates.parking.state()), false);
    }
  }

  private @Nullable Stay stayOfCaller() {
    Stay stay = stays;
    while (stay != null && !stay.thread.equals(Thread.currentThread())) {
      stay = stay.next;
    }
    return stay;
  }

  private void end(Stay stay) {
    if (stay.equals(stays)) {
      stays = stay.next;
    }
    for (Stay each = stays; each != null; each = each.next) {
      if (stay.equals(each.next)) {
        each.next = stay.next;
      }
    }
    stay.attachment.end();
    setWaking(stay, false);
    if (stay.inDemand != null) {
      stay.inDemand.remove();
    }
    if (stay.sinceNanos >= 0 && door.hasWaiters) {
      chargeLocked(gates.parking.platform().nowNanos() - stay.sinceNanos);
    }
  }

  @Override
  public void endAttachment(Attachment attachment) {
    gates.lock();
    for (Stay stay = stays; stay != null; stay = stay.next) {
      if (stay.attachment.equals(attachment)) {
        end(stay);
      }
    }
    gates.unlock();
  }

  @Override
  public @Nullable Object flow() {
    return key;
  }

  @Override
  public PriorityLevel levelToRunAt(PriorityLevel level) {
    return isPreemptible && level.equals(door.ownLevel) ? door.turnOf(piece()).level : level;
  }

  @Override
  public void noteComputed(long nanos, long nowNanos) {
    piece().computedNanos += nanos;
    door.costly.noteComputed(piece(), nanos, nowNanos);
  }

  @Override
  public void charge(long nanos) {
    if (door.hasWaiters) {
      gates.lock();
      try {
        chargeLocked(nanos);
      } finally {
        gates.unlock();
      }
    }
  }

  private void chargeLocked(long nanos) {
    owedNanos += nanos;
    FullHeap.attempt(SETTLE, this);
  }

  private void settle() {
    door.line.queue.charge(key, owedNanos);
    owedNanos = 0;
  }

  private Attachments attachments() {
    return gates.parking.attachments();
  }
}
