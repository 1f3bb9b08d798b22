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
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The work of one priority's gates: who goes next, who is refused, and what is counted. Whether
 * there is room is for its user to say. It has no thread, lock or clock.
 */
final class Line {
  static final long STUCK_NANOS = Nanos.SECOND;
  static final long LONGEST_WAIT_FOR_COUNT_NANOS = Nanos.SECOND;

  /**
   * A line has caught up if it is shorter than one part in so many of what a {@code maxWait}
   * serves.
   */
  static final int PARTS_TO_CATCH_UP = 4;

  /** Each client that left gives the newest this many turns, so one alone changes little. */
  static final int TURNS_PER_ABANDONED = 4;

  /** A flow that goes out of turn again and again would owe more than it could ever pay. */
  static final long MOST_DEBT_OUT_OF_TURN_NANOS = Nanos.SECOND;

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

  /** In the order of their turns: one's is as far behind the last as its flow is large. */
  private final NodeList<Entry> overflow = new NodeList<>();

  private final NodeList<Entry> overflowByAge = new NodeList<>();
  private long lastTurn;

  /** How many of the overflow are not jobs. */
  private int overflowingRequests;

  private long added;

  /** How many were given a place inside. One that is too late to use its own is not admitted. */
  private long turns;

  /** How many of the queue have no deadline. */
  private int unbounded;

  // While it is refusing: how often to ask whether it has caught up, when next, and on what basis.
  private boolean isRefusing;
  private long reviewEveryNanos;
  private long reviewAtNanos;
  private long turnsAtReview;

  /** How many more turns go to the newest of a flow, since a client has left. */
  private int turnsForNewest;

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
    return Math.max(
        waitedNanos(queue.oldest(), nowNanos), waitedNanos(overflowByAge.first(), nowNanos));
  }

  private static long waitedNanos(@Nullable Entry entry, long nowNanos) {
    return entry == null ? 0 : Math.max(0, nowNanos - standingOf(entry).sinceNanos);
  }

  /** Lets one in that need not wait its turn, unless the band is full. */
  boolean tryPass(Entry entry) {
    Flow<Entry> flow = queue.open(entry.key);
    if (!tryCount()) {
      queue.close(flow);
      return false;
    }
    entry.flow = flow;
    goInside(entry);
    admitted++;
    return true;
  }

  /** Counts one in whatever the limit, since its work was let in before. */
  void pass(Entry entry) {
    entry.flow = queue.open(entry.key);
    count(1);
    goInside(entry);
    admitted++;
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
    } else if (mayAwaitCount(flow, standing)) {
      standing.foundFull = true;
      standing.deadlineNanos =
          Math.min(standing.deadlineNanos, standing.sinceNanos + LONGEST_WAIT_FOR_COUNT_NANOS);
      addToOverflow(entry);
    } else {
      turnAway(entry, standing.sinceNanos);
    }
  }

  /** A larger flow that is all inside has no waiter to refuse, and so loses its next count. */
  private boolean mayAwaitCount(Flow<Entry> flow, Standing standing) {
    boolean isSmaller = false;
    for (int i = 0; i < sameBand.size(); i++) {
      isSmaller |= sameBand.get(i).queue.largestSize() > flow.size();
    }
    return isSmaller
        && !standing.isUnbounded()
        && band != null
        && overflowingRequests < band.limits.pending();
  }

  private void addToOverflow(Entry entry) {
    Standing standing = standingOf(entry);
    entry.state = State.OVERFLOWING;
    overflow.add(standing.inOverflow, lastTurn + requireNonNull(entry.flow).size());
    overflowByAge.add(standing.byAge, standing.age);
    overflowingRequests += standing.isJob ? 0 : 1;
  }

  private void removeFromOverflow(Standing standing) {
    standing.inOverflow.remove();
    standing.byAge.remove();
    overflowingRequests -= standing.isJob ? 0 : 1;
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
    if (standingOf(entry).isJob) {
      addToOverflow(entry);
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
      turnsForNewest = 0;
    }
  }

  /** Returns the waiter whose turn it is. It refuses those that it finds past their deadlines. */
  @Nullable Entry next(long nowNanos) {
    while (true) {
      for (Entry first; (first = overflow.first()) != null && tryCount(); ) {
        lastTurn = standingOf(first).inOverflow.order();
        removeFromOverflow(standingOf(first));
        enqueue(first, nowNanos);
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
      isRefusing = (long) PARTS_TO_CATCH_UP * queue.size() > turns - turnsAtReview;
      reviewAtNanos = Nanos.after(nowNanos, reviewEveryNanos);
      turnsAtReview = turns;
    }
    if (isRefusing
        && standingOf(oldest).isUnbounded()
        && !queue.isInDebt(requireNonNull(oldest.flow))) {
      return oldest;
    }
    return nextIn(requireNonNull(queue.next(isRefusing)));
  }

  /**
   * Returns the waiter whose turn it would be, were there only the flows whose keys {@code mayGo}
   * accepts. It is called after {@link #next}, and leaves one that is late to its timer.
   */
  @Nullable Entry nextOf(Predicate<@Nullable Object> mayGo, long nowNanos) {
    Flow<Entry> flow = queue.nextOf(mayGo, isRefusing);
    Entry next = flow == null ? null : nextIn(flow);
    return next == null || isLate(next, nowNanos) ? null : next;
  }

  private Entry nextIn(Flow<Entry> flow) {
    Entry first = requireNonNull(flow.oldest());
    boolean isNewestFirst = isRefusing || turnsForNewest > 0;
    return isNewestFirst && !standingOf(first).isUnbounded()
        ? requireNonNull(flow.newest())
        : first;
  }

  /** Notes that one which was let in had lost its client. Only the oldest tells of the others. */
  void noteAbandoned(Entry entry) {
    if (entry.standing != null && !entry.standing.wentAhead && !queue.isEmpty()) {
      turnsForNewest = TURNS_PER_ABANDONED;
    }
  }

  private static boolean isLate(Entry entry, long nowNanos) {
    return nowNanos >= standingOf(entry).deadlineNanos;
  }

  /**
   * Refuses a waiter whose time is up. One that is merely less patient than the rest turns nothing.
   */
  private void expire(Entry entry, long nowNanos) {
    if (standingOf(entry).foundFull) {
      refuse(entry, Reason.FULL);
      return;
    }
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
      turnsAtReview = turns;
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
    movedNanos = nowNanos;
    forced = hasRoom ? 0 : forced + 1;
    lastForced = hasRoom ? null : entry;
    hasForcedLeft = false;
    letIn(entry);
  }

  /**
   * Lets in the waiter that {@link #nextOf} gave. For those ahead of it, the line has not moved.
   */
  void admitOutOfTurn(Entry entry) {
    queue.limitDebt(requireNonNull(entry.flow), MOST_DEBT_OUT_OF_TURN_NANOS);
    letIn(entry);
  }

  private void letIn(Entry entry) {
    standingOf(entry).wentAhead = !entry.equals(requireNonNull(entry.flow).oldest());
    dequeue(entry, true);
    turnsForNewest = Math.max(0, turnsForNewest - 1);
    goInside(entry);
    onDecided.accept(entry);
  }

  /** Called for a waiter that is awake again. Unless it is inside and in time, it is refused. */
  void endWait(Entry entry, long nowNanos) {
    if (entry.isWaiting()) {
      expire(entry, nowNanos);
    } else if (entry.state == State.INSIDE && nowNanos > standingOf(entry).deadlineNanos) {
      // More urgent work came between its turn and now.
      refuse(entry, Reason.WAITED_TOO_LONG);
    } else if (entry.state == State.INSIDE) {
      admitted++;
      waitedNanos += waitedNanos(entry, nowNanos);
    }
  }

  private void goInside(Entry entry) {
    entry.state = State.INSIDE;
    inside++;
    turns++;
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
    // A switch would load a class, for which there may be no memory.
    if (entry.state == State.QUEUED) {
      dequeue(entry, false);
      count(-1);
    } else if (entry.state == State.OVERFLOWING) {
      removeFromOverflow(standingOf(entry));
    } else if (entry.state == State.INSIDE) {
      inside--;
      count(-1);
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
