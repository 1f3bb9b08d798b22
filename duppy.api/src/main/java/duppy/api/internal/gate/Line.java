package duppy.api.internal.gate;

import static java.util.Objects.requireNonNull;

import duppy.api.internal.band.BandAccount;
import duppy.api.internal.fair.FairQueue;
import duppy.api.internal.fair.Flow;
import duppy.api.internal.fair.NodeList;
import duppy.api.internal.gate.Entry.Standing;
import duppy.api.internal.gate.Entry.State;
import duppy.api.internal.support.Nanos;
import duppy.api.sync.Gate.Refused.Reason;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The work of one priority's gates: who goes next, who is refused, and what is counted. Whether
 * there is room is for its user to say. It has no thread, lock or clock.
 */
final class Line {
  static final long STUCK_NANOS = Nanos.SECOND;

  /**
   * A line has caught up if it is shorter than one part in so many of what a {@code maxWait}
   * serves.
   */
  static final int PARTS_TO_CATCH_UP = 4;

  final FairQueue<Entry> queue = new FairQueue<>();

  // What a snapshot shows.
  int inside;
  long admitted;
  long waitedNanos;
  final long[] refused = new long[Reason.values().length];

  private final @Nullable BandAccount band;

  /** The lines of its band, this one too. */
  private final List<Line> sameBand;

  /** Hears of each waiter that is let in or refused. */
  private final Consumer<Entry> onDecided;

  private final NodeList<Entry> overflow = new NodeList<>();
  private long added;

  /** How many of the queue have no deadline. */
  private int unbounded;

  // While it is refusing: how often to ask whether it has caught up, when next, and on what basis.
  private boolean isRefusing;
  private long reviewEveryNanos;
  private long reviewAtNanos;
  private long admittedAtReview;

  // When it last moved; those that went in without room since one found room, and the last of them.
  private long movedNanos;
  private int forced;
  private @Nullable Entry lastForced;
  private boolean hasForcedLeft;

  Line(@Nullable BandAccount band, List<Line> sameBand, Consumer<Entry> onDecided) {
    this.band = band;
    this.sameBand = sameBand;
    this.onDecided = onDecided;
  }

  int waiting() {
    return queue.size() + overflow.size();
  }

  long oldestWaitNanos(long nowNanos) {
    return Math.max(waitedNanos(queue.oldest(), nowNanos), waitedNanos(overflow.first(), nowNanos));
  }

  private static long waitedNanos(@Nullable Entry entry, long nowNanos) {
    return entry == null ? 0 : Math.max(0, nowNanos - standingOf(entry).sinceNanos);
  }

  /** Lets one in that has found room, unless others wait or the band is full. */
  boolean tryPass(Entry entry) {
    if (waiting() > 0) {
      return false;
    }
    Flow<Entry> flow = queue.open(entry.key);
    if (!tryCount()) {
      queue.close(flow);
      return false;
    }
    entry.flow = flow;
    goInside(entry);
    return true;
  }

  /** Counts one in whatever the limit, since its work was let in before. */
  void pass(Entry entry) {
    entry.flow = queue.open(entry.key);
    count(1);
    goInside(entry);
  }

  /** Has one wait. If the band is full, it or a waiter of a larger flow must go. */
  void join(Entry entry, Standing standing) {
    Flow<Entry> flow = queue.open(entry.key);
    entry.flow = flow;
    entry.standing = standing;
    standing.age = ++added;
    if ((overflow.size() == 0 && tryCount())
        || takeCountFromFlowAbove(flow.size(), standing.sinceNanos)) {
      enqueue(entry, standing.sinceNanos);
    } else {
      turnAway(entry, standing.sinceNanos);
    }
  }

  private boolean takeCountFromFlowAbove(int size, long nowNanos) {
    Line largestIn = null;
    Flow<Entry> largest = null;
    for (int i = 0; i < sameBand.size(); i++) {
      Flow<Entry> flow = sameBand.get(i).queue.largest();
      if (flow != null && flow.size() > (largest == null ? size : largest.size())) {
        largest = flow;
        largestIn = sameBand.get(i);
      }
    }
    if (largest == null || largestIn == null) {
      return false;
    }
    Entry oldest = requireNonNull(largest.oldest());
    largestIn.dequeue(oldest, false);
    largestIn.turnAway(oldest, nowNanos);
    return true;
  }

  /** For one that is in no list, and is not counted. */
  private void turnAway(Entry entry, long nowNanos) {
    Standing standing = standingOf(entry);
    if (standing.isJob) {
      entry.state = State.OVERFLOWING;
      overflow.add(standing.inOverflow, standing.age);
    } else {
      entry.state = State.NEW;
      refuse(entry, Reason.FULL);
      beginRefusing(maxWaitNanos(), nowNanos);
    }
  }

  private void enqueue(Entry entry, long nowNanos) {
    Standing standing = standingOf(entry);
    Flow<Entry> flow = requireNonNull(entry.flow);
    if (queue.isEmpty()) {
      movedNanos = nowNanos;
    }
    entry.state = State.QUEUED;
    standing.inOverflow.remove();
    queue.add(flow, standing.place, standing.age);
    unbounded += standing.isUnbounded() ? 1 : 0;
    if (isRefusing) {
      queue.renew(flow);
    }
  }

  private void dequeue(Entry entry, boolean served) {
    Standing standing = standingOf(entry);
    if (served) {
      queue.serve(requireNonNull(entry.flow), standing.place);
    } else {
      queue.remove(requireNonNull(entry.flow), standing.place);
    }
    unbounded -= standing.isUnbounded() ? 1 : 0;
    if (queue.isEmpty()) {
      isRefusing = hasForcedLeft = false;
    }
  }

  /** Returns the waiter whose turn it is. It refuses those that it finds past their deadlines. */
  @Nullable Entry next(long nowNanos) {
    while (true) {
      for (Entry job; (job = overflow.first()) != null && tryCount(); ) {
        enqueue(job, nowNanos);
      }
      Entry oldest = queue.oldest();
      if (oldest == null) {
        return null;
      }
      Entry next = isLate(oldest, nowNanos) ? oldest : inTurn(oldest, nowNanos);
      if (!isLate(next, nowNanos)) {
        return next;
      }
      expire(next, nowNanos);
    }
  }

  /** One without a deadline would never leave the bottom, so it keeps its turn. */
  private Entry inTurn(Entry oldest, long nowNanos) {
    if (isRefusing && nowNanos >= reviewAtNanos) {
      isRefusing = (long) PARTS_TO_CATCH_UP * queue.size() > admitted - admittedAtReview;
      reviewAtNanos = Nanos.after(nowNanos, reviewEveryNanos);
      admittedAtReview = admitted;
    }
    if (isRefusing
        && standingOf(oldest).isUnbounded()
        && !queue.isInDebt(requireNonNull(oldest.flow))) {
      return oldest;
    }
    Flow<Entry> flow = requireNonNull(queue.next(isRefusing));
    Entry first = requireNonNull(flow.oldest());
    return isRefusing && !standingOf(first).isUnbounded() ? requireNonNull(flow.newest()) : first;
  }

  private static boolean isLate(Entry entry, long nowNanos) {
    return nowNanos >= standingOf(entry).deadlineNanos;
  }

  /**
   * Refuses a waiter whose time is up. One that is merely less patient than the rest turns nothing.
   */
  void expire(Entry entry, long nowNanos) {
    long boundNanos = standingOf(entry).deadlineNanos - standingOf(entry).sinceNanos;
    boolean isBehind = boundNanos >= maxWaitNanos() || entry.equals(queue.oldest());
    refuse(entry, Reason.WAITED_TOO_LONG);
    if (isBehind) {
      beginRefusing(boundNanos, nowNanos);
    }
  }

  private void beginRefusing(long boundNanos, long nowNanos) {
    if (!isRefusing && !queue.isEmpty()) {
      isRefusing = true;
      reviewEveryNanos = boundNanos;
      reviewAtNanos = Nanos.after(nowNanos, boundNanos);
      admittedAtReview = admitted;
    }
  }

  /**
   * Returns whether one must go in without room, or work that never ends could keep out for ever
   * those who have no deadline. Each that stays inside makes the next wait longer.
   */
  boolean isStuck(long nowNanos) {
    return unbounded > 0 && (hasForcedLeft || nowNanos - movedNanos >= (forced + 1) * STUCK_NANOS);
  }

  /** Lets in the waiter that {@link #next} gave. */
  void admit(Entry entry, boolean hasRoom, long nowNanos) {
    dequeue(entry, true);
    movedNanos = nowNanos;
    forced = hasRoom ? 0 : forced + 1;
    lastForced = hasRoom ? null : entry;
    hasForcedLeft = false;
    waitedNanos += waitedNanos(entry, nowNanos);
    goInside(entry);
    onDecided.accept(entry);
  }

  private void goInside(Entry entry) {
    entry.state = State.INSIDE;
    inside++;
    admitted++;
  }

  void refuseAll(Reason reason) {
    for (Entry entry; (entry = queue.isEmpty() ? overflow.first() : queue.oldest()) != null; ) {
      refuse(entry, reason);
    }
  }

  /** Refuses one that has not begun its work. */
  @SuppressWarnings("EnumOrdinal")
  void refuse(Entry entry, Reason reason) {
    leave(entry);
    entry.refusal = reason;
    refused[reason.ordinal()]++;
    onDecided.accept(entry);
  }

  /** Ends an entry in any state. */
  void leave(Entry entry) {
    switch (entry.state) {
      case QUEUED -> {
        dequeue(entry, false);
        count(-1);
      }
      case OVERFLOWING -> standingOf(entry).inOverflow.remove();
      case INSIDE -> {
        inside--;
        count(-1);
      }
      case NEW, OVER -> {}
    }
    if (entry.equals(lastForced)) {
      forced--;
      lastForced = null;
      hasForcedLeft = !queue.isEmpty();
    }
    entry.state = State.OVER;
    if (entry.flow != null) {
      queue.close(entry.flow);
      entry.flow = null;
    }
  }

  long maxWaitNanos() {
    return band == null ? Nanos.NEVER : band.limits.waitNanos();
  }

  private boolean tryCount() {
    return band == null || band.tryCount();
  }

  private void count(int change) {
    if (band != null) {
      band.pending.addAndGet(change);
    }
  }

  private static Standing standingOf(Entry entry) {
    return requireNonNull(entry.standing);
  }
}
