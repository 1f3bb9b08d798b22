package duppy.api.internal.sync;

import duppy.api.internal.band.PermitWaits;
import duppy.api.internal.computation.Attachment;
import duppy.api.internal.computation.Parkable;
import duppy.api.internal.computation.Parking;
import duppy.api.internal.platform.SpinLock;
import duppy.api.internal.queue.PriorityLevel;
import duppy.api.internal.support.FullHeap;
import duppy.api.internal.support.FullStack;
import duppy.api.internal.support.Nanos;
import duppy.api.internal.wait.Wait;
import duppy.api.sync.Permits;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A count that is changed without a lock, until a waiter or a reserve needs the {@link PermitLine}.
 */
final class RankedPermits implements Permits {
  private static final Consumer<RankedPermits> CHARGE = RankedPermits::chargeCaller;
  private static final Function<RankedPermits, Integer> RANK_OF_CALLER =
      RankedPermits::rankOfCaller;
  private static final Consumer<RankedPermits> NOTE_HOLD = RankedPermits::noteHold;

  /** In place of the count, while the line has it. It is set and cleared under the lock. */
  private static final int IN_LINE = -1;

  private static final PermitWaits.Source[] NO_SOURCES = {};

  private final Parking parking;
  private final Runnable onBandServed;
  private final int firstSize;
  private final AtomicInteger available;
  private final SpinLock lock = new SpinLock();

  /** Made when it is first needed, under the lock. */
  private @Nullable PermitLine line;

  /** What is told of each rank that has had a waiter. Guarded by the lock. */
  private PermitWaits.@Nullable Source[] sources = NO_SOURCES;

  private long ranksTold;

  // Apart, since a pool may be stuck for all ranks but those of its reserve.
  private final Turnover inReserve = new Turnover();
  private final Turnover pastReserve = new Turnover();

  /** The least urgent rank that has a reserve, or -1. Written under the lock. */
  private volatile int reserveRank = -1;

  /** {@code onBandServed} is called, under no lock, when the last waiter of a band has left. */
  RankedPermits(Parking parking, Runnable onBandServed, int count) {
    this.parking = parking;
    this.onBandServed = onBandServed;
    firstSize = requireCount(count);
    available = new AtomicInteger(count);
  }

  private static int requireCount(int count) {
    if (count < 0) {
      throw new IllegalArgumentException(
          "Permits need a count of 0 or more, but have " + count + ".");
    }
    return count;
  }

  @Override
  public Permits reserve(int count, int rank) {
    FullStack.requireRoom();
    if (rank < 0 || rank >= PriorityLevel.RANKS) {
      throw new IllegalArgumentException(
          "A reserve needs a rank of 0 to 63, but has " + rank + ".");
    }
    PermitLine locked = lockLine();
    try {
      if (count < 0 || count > locked.size()) {
        throw new IllegalArgumentException(
            "A reserve needs 0 to %d of these permits, but has %d."
                .formatted(locked.size(), count));
      }
      locked.reserve(count, rank);
      reserveRank = locked.lastReservingRank();
    } finally {
      grantAndUnlock(locked);
    }
    return this;
  }

  @Override
  public void resize(int count) {
    FullStack.requireRoom();
    requireCount(count);
    PermitLine locked = lockLine();
    try {
      locked.resize(count);
    } finally {
      grantAndUnlock(locked);
    }
  }

  @Override
  public void acquire() {
    parking.beforeWait();
    if (!tryAcquire()) {
      await(Nanos.NEVER);
    }
  }

  @Override
  public boolean tryAcquire(Duration timeout) {
    long timeoutNanos = Nanos.of(timeout);
    if (timeoutNanos > 0) {
      parking.beforeWait();
    }
    return tryAcquire() || (timeoutNanos > 0 && await(timeoutNanos));
  }

  @Override
  public boolean tryAcquire() {
    if (parking.attachments().wereUsed()) {
      FullStack.requireRoom();
    }
    int seen = available.get();
    while (seen > 0 && !available.compareAndSet(seen, seen - 1)) {
      seen = available.get();
    }
    return (seen > 0 || (seen == IN_LINE && tryTakeFromLine(rankOfCaller()))) && noteAcquired();
  }

  boolean tryTakeFromLine(int rank) {
    FullStack.requireRoom();
    PermitLine locked = lockLine();
    try {
      return locked.tryTake(rank, locked.hasWaiters() ? now() : 0);
    } finally {
      grantAndUnlock(locked);
    }
  }

  private boolean noteAcquired() {
    if (parking.attachments().wereUsed()) {
      FullHeap.attempt(NOTE_HOLD, this);
    }
    return true;
  }

  private Turnover turnoverOf(int rank) {
    return rank <= reserveRank ? inReserve : pastReserve;
  }

  /** Tells the gates that permits change hands, for a hold that its taker keeps track of. */
  void noteTicketTook(int rank) {
    if (ticketOfCaller() != null) {
      turnoverOf(rank).changedNanos = now();
    }
  }

  private void noteHold() {
    Attachment inside = parking.attachments().ofCaller();
    if (inside != null) {
      long now = now();
      turnoverOf(rankOfCaller()).changedNanos = now;
      inside.noteHold(this, now);
    }
  }

  private boolean await(long timeoutNanos) {
    Parked request = new Parked(new Waiter(parking));
    request.waiter.wait.describeAs(request);
    join(request, request.waiter.rank());
    boolean keeps = false;
    try {
      // A permit that was free after all needs no park.
      if (!request.isGranted) {
        request.waiter.waitOut(timeoutNanos);
      }
      keeps = true;
    } finally {
      leave(request);
      if (request.isGranted && !keeps) {
        giveBack();
      }
    }
    return request.isGranted && noteAcquired();
  }

  void join(Request request, int rank) {
    PermitLine locked = lockLine();
    try {
      add(locked, request, rank);
    } finally {
      grantAndUnlock(locked);
    }
  }

  private void add(PermitLine locked, Request request, int rank) {
    if (rank < PriorityLevel.RANKS) {
      if (sources.length == 0) {
        sources = new PermitWaits.Source[PriorityLevel.RANKS];
      }
      if (sources[rank] == null) {
        sources[rank] = parking.tasks().shared().partitions().permitWaitsOf(rank).new Source();
      }
      ranksTold |= 1L << rank;
    }
    locked.add(request, rank);
  }

  /** After this, whether it was granted is final. */
  void leave(Request request) {
    if (!request.isGranted) {
      PermitLine locked = lockLine();
      var _ = locked.remove(request);
      grantAndUnlock(locked);
    }
  }

  @Override
  public void release() {
    FullStack.requireRoomToEnd();
    if (parking.attachments().wereUsed()) {
      FullHeap.attempt(CHARGE, this);
    }
    giveBack();
  }

  /** Gives back a permit for another thread, which held it at that rank and with that ticket. */
  void release(int rank, Attachment.@Nullable Ticket ticket, long heldNanos) {
    FullStack.requireRoomToEnd();
    try {
      if (ticket != null && heldNanos > 0) {
        charge(rank, ticket, heldNanos);
      }
    } finally {
      giveBackToLine(rank);
    }
  }

  private void giveBack() {
    int seen = available.get();
    while (seen != IN_LINE && !available.compareAndSet(requireBelowMost(seen), seen + 1)) {
      seen = available.get();
    }
    if (seen == IN_LINE) {
      // The first look-up on a thread takes memory, and the permit must come back without it.
      Integer rank = FullHeap.make(RANK_OF_CALLER, this);
      giveBackToLine(rank == null ? WaiterQueue.LAST : rank);
    }
  }

  private void giveBackToLine(int rank) {
    PermitLine locked = lockLine();
    try {
      requireBelowMost(locked.free);
      locked.release(rank);
    } finally {
      grantAndUnlock(locked);
    }
  }

  private static int requireBelowMost(int count) {
    if (count == Integer.MAX_VALUE) {
      throw new IllegalStateException("There cannot be more than " + count + " permits.");
    }
    return count;
  }

  private void chargeCaller() {
    for (Attachment each = parking.attachments().ofCaller(); each != null; each = each.outer()) {
      long sinceNanos = each.endHold(this);
      Attachment.Ticket ticket = each.ticket();
      if (sinceNanos >= 0 && ticket != null) {
        charge(rankOfCaller(), ticket, now() - sinceNanos);
        return;
      }
    }
  }

  /**
   * Charges the flow that took the permit, here and at its gate, if anybody waits for one.
   * Otherwise work that mostly holds a permit would wait its turn for cores that it hardly uses.
   */
  private void charge(int rank, Attachment.Ticket ticket, long nanos) {
    turnoverOf(rank).noteHold(nanos, now());
    if (available.get() != IN_LINE) {
      return;
    }
    boolean isWanted;
    PermitLine locked = lockLine();
    try {
      isWanted = locked.hasWaiters();
      locked.charge(rank, ticket.flow(), nanos);
    } finally {
      grantAndUnlock(locked);
    }
    if (isWanted) {
      ticket.charge(nanos);
    }
  }

  Attachment.@Nullable Ticket ticketOfCaller() {
    Attachment inside = parking.attachments().ofCaller();
    return inside == null ? null : inside.ticket();
  }

  private int rankOfCaller() {
    return rankOfCaller(WaiterQueue.LAST);
  }

  int rankOfCaller(int none) {
    Parkable caller = parking.attachments().parkableCaller();
    return caller != null
        ? Math.min(caller.level().rank, caller.inheritedRank())
        : parking.currentRank(none);
  }

  private PermitLine lockLine() {
    // Made outside the lock, since that may fail. Whoever finds the count in the line sees it.
    PermitLine made = line != null ? null : new PermitLine(firstSize);
    lock.lock();
    PermitLine own = line;
    if (own == null) {
      line = own = Objects.requireNonNull(made);
    }
    if (available.get() != IN_LINE) {
      own.free = available.getAndSet(IN_LINE);
    }
    return own;
  }

  /** Ends each change. It takes no memory until the lock is free. */
  private void grantAndUnlock(PermitLine locked) {
    Request first = null;
    Request last = null;
    long now = locked.free > 0 && locked.hasWaiters() ? now() : 0;
    for (Request next; (next = (Request) locked.next(now)) != null; ) {
      if (next.hasGivenUp()) {
        var _ = locked.remove(next);
        continue;
      }
      locked.grant(next, now);
      next.isGranted = true;
      turnoverOf(next.rank()).changedNanos = now;
      if (last == null) {
        first = next;
      } else {
        last.nextGranted = next;
      }
      last = next;
    }
    boolean isBandServed = false;
    for (long ranks = ranksTold; ranks != 0; ranks &= ranks - 1) {
      int rank = Long.numberOfTrailingZeros(ranks);
      Turnover turnover = turnoverOf(rank);
      long changedNanos = Math.max(turnover.changedNanos, pastReserve.changedNanos);
      int waiting = locked.waiting(rank);
      ranksTold &= waiting == 0 ? ~(1L << rank) : ranksTold;
      isBandServed |=
          Objects.requireNonNull(sources[rank])
              .update(waiting, locked.oldestSinceNanos(rank), changedNanos, turnover.holdNanos);
    }
    if (locked.isPlain()) {
      available.set(locked.free);
    }
    lock.unlock();
    for (Request each = first; each != null; each = each.nextGranted) {
      each.wake();
    }
    if (isBandServed) {
      onBandServed.run();
    }
  }

  long now() {
    return parking.platform().nowNanos();
  }

  /** A claim whose owner waits to be woken. */
  abstract static class Request extends PermitLine.Claim {
    /** Set under the lock. However its wait ends, its owner then has a permit. */
    volatile boolean isGranted;

    @Nullable Request nextGranted;

    Request(Attachment.@Nullable Ticket ticket, long sinceNanos) {
      super(ticket == null ? null : ticket.flow(), sinceNanos);
    }

    abstract boolean hasGivenUp();

    abstract void wake();
  }

  /** A waiter's claim, which follows the rank that it inherits. */
  private final class Parked extends Request implements Wait.RankedPlace {
    final Waiter waiter;

    Parked(Waiter waiter) {
      super(ticketOfCaller(), now());
      this.waiter = waiter;
    }

    @Override
    boolean hasGivenUp() {
      return waiter.wait.hasEnded();
    }

    @Override
    void wake() {
      var _ = waiter.wait.resume();
    }

    @Override
    public void rankChanged() {
      PermitLine locked = lockLine();
      try {
        if (locked.contains(this)) {
          add(locked, this, waiter.rank());
        }
      } finally {
        grantAndUnlock(locked);
      }
    }

    @Override
    public String toString() {
      return "a permit";
    }
  }
}
