package duppy.api.internal.sync;

import duppy.api.internal.band.BandAccount;
import duppy.api.internal.band.BandLimits;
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
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A count that is changed without a lock, until a waiter or a reserve needs the {@link PermitLine}.
 */
final class RankedPermits implements Permits {
  private static final BiConsumer<RankedPermits, Attachment> CHARGE = RankedPermits::charge;
  private static final BiConsumer<RankedPermits, Attachment> NOTE_HOLD = RankedPermits::noteHold;

  /** In place of the count, while the line has it. It is set and cleared under the lock. */
  private static final int IN_LINE = -1;

  private final Parking parking;
  private final Runnable onBandServed;
  private final int firstSize;
  private final AtomicInteger available;
  private final SpinLock lock = new SpinLock();
  private final List<BandAccount> bands;

  /** Made when it is first needed, under the lock. */
  private @Nullable PermitLine line;

  /** What each band is told. */
  private final PermitWaits.Source[] sources;

  // Hints for the gates: when a permit last changed hands, and how long work with a ticket holds
  // one.
  private volatile long changedNanos = -1;
  private volatile long holdNanos;

  /** {@code onBandServed} is called, under no lock, when the last waiter of a band has left. */
  RankedPermits(Parking parking, Runnable onBandServed, int count) {
    this.parking = parking;
    this.onBandServed = onBandServed;
    firstSize = requireCount(count);
    available = new AtomicInteger(count);
    bands = parking.tasks().shared().partitions().bands;
    sources =
        bands.stream()
            .map(band -> band.permitWaits.new Source())
            .toArray(PermitWaits.Source[]::new);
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
    int seen = available.get();
    while (seen > 0 && !available.compareAndSet(seen, seen - 1)) {
      seen = available.get();
    }
    return (seen > 0 || (seen == IN_LINE && tryTakeFromLine())) && noteAcquired();
  }

  private boolean tryTakeFromLine() {
    FullStack.requireRoom();
    int rank = rankOfCaller();
    PermitLine locked = lockLine();
    try {
      return locked.tryTake(rank, locked.hasWaiters() ? now() : 0);
    } finally {
      grantAndUnlock(locked);
    }
  }

  private boolean noteAcquired() {
    Attachment inside = parking.attachments().ofCaller();
    if (inside != null) {
      FullHeap.attempt(NOTE_HOLD, this, inside);
    }
    return true;
  }

  private void noteHold(Attachment inside) {
    long now = now();
    changedNanos = now;
    inside.noteHold(this, now);
  }

  private boolean await(long timeoutNanos) {
    Attachment inside = parking.attachments().ofCaller();
    Attachment.Ticket ticket = inside == null ? null : inside.ticket();
    Request request = new Request(new Waiter(parking), ticket == null ? null : ticket.flow());
    request.waiter.wait.describeAs(request);
    PermitLine locked = lockLine();
    try {
      locked.add(request, request.waiter.rank());
    } finally {
      grantAndUnlock(locked);
    }
    boolean keeps = false;
    try {
      // A permit that was free after all needs no park.
      if (!request.isGranted) {
        request.waiter.waitOut(timeoutNanos);
      }
      keeps = true;
    } finally {
      if (!request.isGranted) {
        locked = lockLine();
        var _ = locked.remove(request);
        grantAndUnlock(locked);
      }
      if (request.isGranted && !keeps) {
        giveBack();
      }
    }
    return request.isGranted && noteAcquired();
  }

  @Override
  public void release() {
    FullStack.requireRoomToEnd();
    Attachment inside = parking.attachments().ofCaller();
    if (inside != null) {
      FullHeap.attempt(CHARGE, this, inside);
    }
    giveBack();
  }

  private void giveBack() {
    int seen = available.get();
    while (seen != IN_LINE && !available.compareAndSet(requireBelowMost(seen), seen + 1)) {
      seen = available.get();
    }
    if (seen == IN_LINE) {
      int rank = rankOfCaller();
      PermitLine locked = lockLine();
      try {
        requireBelowMost(locked.free);
        locked.release(rank);
      } finally {
        grantAndUnlock(locked);
      }
    }
  }

  private static int requireBelowMost(int count) {
    if (count == Integer.MAX_VALUE) {
      throw new IllegalStateException("There cannot be more than " + count + " permits.");
    }
    return count;
  }

  /** Charges the flow that took the permit, here and at its gate. */
  @SuppressWarnings("NonAtomicVolatileUpdate") // A hint.
  private void charge(Attachment innermost) {
    for (Attachment each = innermost; each != null; each = each.outer()) {
      long sinceNanos = each.endHold(this);
      Attachment.Ticket ticket = each.ticket();
      if (sinceNanos >= 0 && ticket != null) {
        long now = now();
        long nanos = now - sinceNanos;
        changedNanos = now;
        holdNanos += (nanos - holdNanos) / (holdNanos == 0 ? 1 : 4);
        ticket.charge(nanos);
        if (available.get() == IN_LINE) {
          int rank = rankOfCaller();
          PermitLine locked = lockLine();
          try {
            locked.charge(rank, ticket.flow(), nanos);
          } finally {
            grantAndUnlock(locked);
          }
        }
        return;
      }
    }
  }

  private int rankOfCaller() {
    Parkable caller = parking.attachments().parkableCaller();
    return caller != null
        ? Math.min(caller.level().rank, caller.inheritedRank())
        : parking.currentRank(WaiterQueue.LAST);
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
      if (next.waiter.wait.hasEnded()) {
        var _ = locked.remove(next);
        continue;
      }
      locked.grant(next, now);
      next.isGranted = true;
      changedNanos = now;
      if (last == null) {
        first = next;
      } else {
        last.nextGranted = next;
      }
      last = next;
    }
    boolean isBandServed = false;
    for (int i = 0; i < sources.length; i++) {
      BandLimits band = bands.get(i).limits;
      isBandServed |=
          sources[i].update(
              locked.waiting(band.from(), band.to()),
              locked.oldestSinceNanos(band.from(), band.to()),
              changedNanos,
              holdNanos);
    }
    if (locked.isPlain()) {
      available.set(locked.free);
    }
    lock.unlock();
    for (Request each = first; each != null; each = each.nextGranted) {
      var _ = each.waiter.wait.resume();
    }
    if (isBandServed) {
      onBandServed.run();
    }
  }

  private long now() {
    return parking.platform().nowNanos();
  }

  /** A waiter's claim, which follows the rank that it inherits. */
  private final class Request extends PermitLine.Claim implements Wait.RankedPlace {
    final Waiter waiter;

    /** Set under the lock. However its wait ends, its owner then has a permit. */
    volatile boolean isGranted;

    @Nullable Request nextGranted;

    Request(Waiter waiter, @Nullable Object flow) {
      super(flow, now());
      this.waiter = waiter;
    }

    @Override
    public void rankChanged() {
      PermitLine locked = lockLine();
      try {
        if (locked.contains(this)) {
          locked.add(this, waiter.rank());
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
