package duppy.api.internal.gate;

import duppy.api.Snapshot;
import duppy.api.internal.admission.Abortable;
import duppy.api.internal.band.PermitWaits;
import duppy.api.internal.computation.Parking;
import duppy.api.internal.gate.Door.Lack;
import duppy.api.internal.jdk.VirtualThreads;
import duppy.api.internal.platform.SpinLock;
import duppy.api.internal.queue.PriorityLevel;
import duppy.api.internal.runner.RunState;
import duppy.api.internal.runner.Tracer;
import duppy.api.internal.support.FullHeap;
import duppy.api.internal.support.FullStack;
import duppy.api.internal.support.Housekeeping;
import duppy.api.internal.support.Nanos;
import duppy.api.internal.wait.Wait;
import duppy.api.internal.worker.Dispatcher;
import duppy.api.sync.Gate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The lines of one scheduler's gates, under one lock. Each change ends with the admissions that it
 * allows, and the threads are woken once the lock is free.
 */
public final class Gates implements Housekeeping, Abortable {
  private static final Consumer<Wait> RESUME = Wait::resume;
  private static final long CORE_LOOK_NANOS = 500 * Nanos.MICRO;

  /** For work inside that wakes all at once, such as the holders of a pool's connections. */
  private static final int SPARE_CARRIERS = 16;

  final Parking parking;
  final Tracer tracer;
  private final RunState state;
  private final SpinLock lock = new SpinLock();
  private final List<Section> sections = new ArrayList<>();

  @SuppressWarnings("VolatileArrayField") // Copied on write.
  private volatile Door[] doors = {};

  // What is left to do when the lock is free.
  private @Nullable GateTicket firstDecided;
  private @Nullable GateTicket lastDecided;
  private @Nullable Turn toQueue;

  /** The longest that the event thread may now stay away. Written under the lock. */
  private volatile long lookWithinNanos = Nanos.NEVER;

  private volatile boolean hasWaiters;

  /** Guarded by this object's monitor, which only the first entry to a band and a stop take. */
  private int addedCarriers;

  public Gates(Parking parking, Tracer tracer) {
    this.parking = parking;
    this.tracer = tracer;
    state = parking.state();
    parking.tasks().shared().partitions().bands.forEach(band -> sections.add(new Section(band)));
  }

  public Gate newGate(Object priority) {
    FullStack.requireRoom();
    PriorityLevel level = parking.tasks().levelOf(priority);
    Door known = findDoor(level);
    if (known != null) {
      return new RankedGate(this, known, priority);
    }
    if (doors.length == 0) {
      // Register before looking. A stop sets its flag and then visits the registered work.
      try (var _ = VirtualThreads.pin()) {
        parking.tasks().admission().register(this);
      }
      if (state.isClosed()) {
        abort();
      }
    }
    lock.lock();
    try {
      known = findDoor(level);
      return new RankedGate(this, known != null ? known : addDoor(priority, level), priority);
    } finally {
      lock.unlock();
    }
  }

  private @Nullable Door findDoor(PriorityLevel level) {
    for (Door door : doors) {
      if (door.ownLevel.equals(level)) {
        return door;
      }
    }
    return null;
  }

  private Door addDoor(Object priority, PriorityLevel level) {
    Door[] more = Arrays.copyOf(doors, doors.length + 1);
    Door door = new Door(this, sectionOf(level.rank), priority, level);
    door.section.lines.add(door.line);
    door.section.doors.add(door);
    more[doors.length] = door;
    // The most urgent first, since those of one band take from the same room.
    Arrays.sort(more, Comparator.comparingInt(each -> each.ownLevel.rank));
    doors = more;
    return door;
  }

  private Section sectionOf(int rank) {
    for (Section section : sections) {
      if (section.from <= rank && rank <= section.to) {
        return section;
      }
    }
    sections.add(new Section(rank, permitWaitsOf(rank)));
    return sections.getLast();
  }

  private PermitWaits permitWaitsOf(int rank) {
    return parking.tasks().shared().partitions().permitWaitsOf(rank);
  }

  /** Called for a plain virtual thread, before it enters a band with a {@code maxWait}. */
  synchronized void addCarriersFor(Door door) {
    if (!door.section.hasCarriers && !state.isClosed() && parking.platform().isRealTime()) {
      JdkParallelism.change(door.cores() + SPARE_CARRIERS);
      addedCarriers += door.cores() + SPARE_CARRIERS;
    }
    door.section.hasCarriers = true;
  }

  void lock() {
    lock.lock();
  }

  /** For a change that can let nobody in. */
  void unlock() {
    lock.unlock();
  }

  void admitAndUnlock() {
    admitAndUnlock(null);
  }

  void placeIsFree(Turn turn) {
    lock.lock();
    admitAndUnlock(turn);
  }

  /** Called after a change outside the gates that may have made room. */
  public void admitWaiters() {
    // Pairs with one who joins a line, which sets this and then looks for room.
    if (hasWaiters) {
      lock.lock();
      admitAndUnlock();
    }
  }

  /** Called under the lock by one who is about to join a line. */
  void expectWaiter() {
    hasWaiters = true;
  }

  private void admitAndUnlock(@Nullable Turn withPlace) {
    if (withPlace != null) {
      withPlace.isQueued = false;
    }
    if (!hasWaiters && firstDecided == null) {
      lock.unlock();
      return;
    }
    long lookedWithin = lookWithinNanos;
    long lookWithin = Nanos.NEVER;
    GateTicket decided;
    Turn queued;
    try {
      boolean anyWait = false;
      long now = parking.platform().nowNanos();
      for (Door door : doors) {
        admit(door, withPlace != null && door.equals(withPlace.door) ? withPlace : null, now);
        anyWait |= door.hasWaiters;
        if (door.lack != Lack.NOTHING) {
          lookWithin =
              Math.min(lookWithin, door.lack == Lack.CORE ? CORE_LOOK_NANOS : Nanos.SECOND);
        }
      }
      hasWaiters = anyWait;
      lookWithinNanos = lookWithin;
    } finally {
      decided = firstDecided;
      queued = toQueue;
      firstDecided = lastDecided = null;
      toQueue = null;
      lock.unlock();
    }
    // In this order, so that each job goes behind those that it has let in.
    wake(decided);
    queue(queued);
    if (lookWithin < lookedWithin) {
      parking.tasks().shared().waker().wake();
    } else if (hasWaiters) {
      parking.tasks().shared().waker().ensureNotIdle();
    }
  }

  private void admit(Door door, @Nullable Turn withPlace, long nowNanos) {
    Line line = door.line;
    if (state.isEnding()) {
      line.refuseAll(Gate.Refused.Reason.DRAINING);
    }
    door.lack = Lack.NOTHING;
    Lack ofCheap = Lack.NOTHING;
    for (GateTicket next; (next = (GateTicket) line.next(nowNanos)) != null; withPlace = null) {
      Lack lack = door.lackOf(next, withPlace, nowNanos);
      if (lack == Lack.NOTHING || line.isStuck(nowNanos)) {
        line.admit(next, lack == Lack.NOTHING, nowNanos);
        next.noteAdmitted();
        continue;
      }
      GateTicket cheap = door.nextToPass(lack, nowNanos);
      ofCheap = cheap == null ? Lack.NOTHING : door.lackOf(cheap, withPlace, nowNanos);
      if (cheap == null || ofCheap != Lack.NOTHING) {
        door.lack = lack;
        break;
      }
      line.admitOutOfTurn(cheap);
      cheap.noteAdmitted();
    }
    queueIf(door.lack == Lack.PLACE || ofCheap == Lack.PLACE, door.ownTurn);
    queueIf(door.lack == Lack.LOWER_PLACE, door.lowerTurn);
    if (door.hasWaiters != line.waiting() > 0) {
      door.hasWaiters = line.waiting() > 0;
    }
  }

  private void queueIf(boolean isNeeded, @Nullable Turn turn) {
    if (isNeeded && turn != null && !turn.isQueued) {
      turn.isQueued = true;
      turn.nextToQueue = toQueue;
      toQueue = turn;
    }
  }

  /** Called under the lock. */
  void noteDecided(Entry entry) {
    GateTicket ticket = (GateTicket) entry;
    if (ticket.wait != null) {
      if (lastDecided == null) {
        firstDecided = ticket;
      } else {
        lastDecided.nextDecided = ticket;
      }
      lastDecided = ticket;
      ticket.toResume = ticket.wait;
      ticket.wait = null;
    }
  }

  private static void wake(@Nullable GateTicket first) {
    for (GateTicket each = first, next; each != null; each = next) {
      Wait wait = each.toResume;
      next = each.nextDecided;
      each.toResume = null;
      each.nextDecided = null;
      if (wait != null) {
        FullHeap.untilDone(RESUME, wait);
      }
    }
  }

  private void queue(@Nullable Turn first) {
    for (Turn each = first, next; each != null; each = next) {
      next = each.nextToQueue;
      parking.tasks().dispatcher().enqueue(each, Dispatcher.NOW);
    }
  }

  @Override
  public void observe(long nowNanos, boolean saturated) {
    admitWaiters();
  }

  @Override
  public boolean isPending() {
    return hasWaiters;
  }

  @Override
  public boolean needsEveryRound() {
    return lookWithinNanos != Nanos.NEVER;
  }

  @Override
  public long longestPauseNanos() {
    return lookWithinNanos;
  }

  @Override
  public boolean holdsUpDrain(long deadlineNanos) {
    // Under the lock, which one who enters holds while it looks for a drain.
    lock.lock();
    boolean any = false;
    for (Door door : doors) {
      any |= door.line.inside > 0;
    }
    lock.unlock();
    return any;
  }

  @Override
  public void abort() {
    admitWaiters();
    synchronized (this) {
      JdkParallelism.change(-addedCarriers);
      addedCarriers = 0;
    }
    parking.tasks().admission().deregister(this, null);
  }

  /** Returns the counts of each band, and of each other rank with a gate or waiters for permits. */
  public List<Snapshot.GateCount> counts() {
    long now = parking.platform().nowNanos();
    List<Supplier<Snapshot.GateCount>> figures;
    lock.lock();
    try {
      for (int rank = 0; rank < PriorityLevel.RANKS; rank++) {
        if (permitWaitsOf(rank).count() > 0) {
          var _ = sectionOf(rank);
        }
      }
      figures = sections.stream().map(section -> section.read(now)).toList();
    } finally {
      lock.unlock();
    }
    return figures.stream()
        .map(Supplier::get)
        .sorted(Comparator.comparingInt(Snapshot.GateCount::from))
        .toList();
  }
}
