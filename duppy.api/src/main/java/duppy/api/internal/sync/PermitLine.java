package duppy.api.internal.sync;

import duppy.api.internal.fair.FairQueue;
import duppy.api.internal.fair.Flow;
import duppy.api.internal.support.Nanos;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Who gets the next permit: by rank, then by flow, within the reserves, and with a floor. It has no
 * thread, lock or clock.
 */
final class PermitLine {
  static final long STARVED_NANOS = 100 * Nanos.MILLI;

  /** The floor is one grant in so many. */
  static final int PARTS = 20;

  private static final int RANKS = WaiterQueue.LAST + 1;

  /** One caller's wait for a permit. */
  static class Claim {
    private final FairQueue.Place<Claim> place = new FairQueue.Place<>(this);
    private final @Nullable Object key;
    private final long sinceNanos;
    private @Nullable Flow<Claim> flow;
    private int rank;
    private long age;

    Claim(@Nullable Object key, long sinceNanos) {
      this.key = key;
      this.sinceNanos = sinceNanos;
    }

    final int rank() {
      return rank;
    }
  }

  /** Below 0 while more are held than there are. */
  int free;

  private int size;
  private long added;

  /** The grants that have passed a starved waiter since the last one that went to the floor. */
  private int passes;

  @SuppressWarnings("unchecked") // It is empty.
  private final @Nullable FairQueue<Claim>[] queues = (FairQueue<Claim>[]) new FairQueue<?>[RANKS];

  private final BitSet waitingRanks = new BitSet(RANKS);

  // For each rank: the reserve that was asked for, how much of it holds now, and what is held.
  private final int[] asked = new int[RANKS];
  private final int[] reserves = new int[RANKS];
  private final int[] held = new int[RANKS];
  private final BitSet reservingRanks = new BitSet(RANKS);

  PermitLine(int size) {
    this.size = free = size;
  }

  int size() {
    return size;
  }

  /** Returns whether a count alone would do what this does. */
  boolean isPlain() {
    return free >= 0 && waitingRanks.isEmpty() && reservingRanks.isEmpty();
  }

  boolean hasWaiters() {
    return !waitingRanks.isEmpty();
  }

  void reserve(int count, int rank) {
    asked[rank] = reserves[rank] = count;
    reservingRanks.set(rank, count > 0);
    if (reservingRanks.isEmpty()) {
      Arrays.fill(held, 0);
    }
  }

  int lastReservingRank() {
    return reservingRanks.length() - 1;
  }

  /** A reserve that no longer fits leaves one permit to the others. */
  void resize(int count) {
    if (count != size) {
      free = Math.addExact(free, count - size);
      size = count;
      for (int rank = 0; rank < RANKS; rank++) {
        reserves[rank] = Math.clamp(count - 1L, 0, asked[rank]);
      }
    }
  }

  /** Nobody who waits could have had this permit, since each change is followed by the grants. */
  boolean tryTake(int rank, long nowNanos) {
    if (!mayTake(rank, false)) {
      return false;
    }
    noteGrant(rank, null, nowNanos);
    return true;
  }

  /** Any code may release, so a rank that holds none gives back one of the most urgent holder. */
  void release(int rank) {
    free++;
    if (!reservingRanks.isEmpty()) {
      for (int each = 0; held[rank] == 0 && each < RANKS; each++) {
        rank = each;
      }
      held[rank] = Math.max(0, held[rank] - 1);
    }
  }

  /** Adds a claim, or moves it to another rank, where it keeps its age. */
  void add(Claim claim, int rank) {
    if (claim.flow != null && claim.rank == rank) {
      return;
    }
    FairQueue<Claim> queue = queues[rank];
    if (queue == null) {
      queues[rank] = queue = new FairQueue<>();
    }
    Flow<Claim> flow = queue.open(claim.key);
    if (!remove(claim)) {
      claim.age = ++added;
    }
    claim.flow = flow;
    claim.rank = rank;
    queue.add(flow, claim.place, claim.age);
    waitingRanks.set(rank);
  }

  boolean contains(Claim claim) {
    return claim.flow != null;
  }

  /** Returns whether it was waiting. */
  boolean remove(Claim claim) {
    Flow<Claim> flow = claim.flow;
    if (flow != null) {
      queueOf(claim.rank).remove(flow, claim.place);
      closeFlow(claim, flow);
    }
    return flow != null;
  }

  private void closeFlow(Claim claim, Flow<Claim> flow) {
    queueOf(claim.rank).close(flow);
    claim.flow = null;
    waitingRanks.set(claim.rank, !queueOf(claim.rank).isEmpty());
  }

  /** Returns the claim that may have a permit now. */
  @Nullable Claim next(long nowNanos) {
    if (free <= 0 || !hasWaiters()) {
      return null;
    }
    Claim starved = passes >= PARTS - 1 ? oldestStarved(nowNanos) : null;
    int best = waitingRanks.nextSetBit(0);
    return starved != null || !mayTake(best, false)
        ? starved
        : Objects.requireNonNull(queueOf(best).next(false)).oldest();
  }

  void grant(Claim claim, long nowNanos) {
    noteGrant(claim.rank, claim, nowNanos);
    Flow<Claim> flow = Objects.requireNonNull(claim.flow);
    queueOf(claim.rank).serve(flow, claim.place);
    closeFlow(claim, flow);
  }

  private void noteGrant(int rank, @Nullable Claim claim, long nowNanos) {
    Claim starved = oldestStarved(nowNanos);
    if (starved != null) {
      passes = starved.equals(claim) ? 0 : Math.min(passes + 1, PARTS);
    }
    free--;
    held[rank] += reservingRanks.isEmpty() ? 0 : 1;
  }

  private @Nullable Claim oldestStarved(long nowNanos) {
    Claim oldest = null;
    for (int rank = waitingRanks.nextSetBit(0);
        rank >= 0;
        rank = waitingRanks.nextSetBit(rank + 1)) {
      Claim first = Objects.requireNonNull(queueOf(rank).oldest());
      if (nowNanos - first.sinceNanos >= STARVED_NANOS
          && (oldest == null || first.age < oldest.age)
          && mayTake(rank, true)) {
        oldest = first;
      }
    }
    return oldest;
  }

  /** For the floor, the permits that a reserve's own ranks hold count as kept for them. */
  private boolean mayTake(int rank, boolean onFloor) {
    int heldAbove = 0;
    int counted = 0;
    for (int kept = reservingRanks.nextSetBit(0);
        kept >= 0 && kept < rank;
        kept = reservingRanks.nextSetBit(kept + 1)) {
      for (; onFloor && counted <= kept; counted++) {
        heldAbove += held[counted];
      }
      if (free <= reserves[kept] - heldAbove) {
        return false;
      }
    }
    return free > 0;
  }

  /** Charges a flow of that rank for holding a permit. */
  void charge(int rank, @Nullable Object key, long nanos) {
    if (waitingRanks.get(rank)) {
      queueOf(rank).charge(key, nanos);
    }
  }

  int waiting(int rank) {
    return waitingRanks.get(rank) ? queueOf(rank).size() : 0;
  }

  /** Returns since when the oldest of a rank has waited, or never. */
  long oldestSinceNanos(int rank) {
    return waitingRanks.get(rank)
        ? Objects.requireNonNull(queueOf(rank).oldest()).sinceNanos
        : Nanos.NEVER;
  }

  private FairQueue<Claim> queueOf(int rank) {
    return Objects.requireNonNull(queues[rank]);
  }
}
