package duppy.api.internal.admission;

import duppy.api.Execution;
import duppy.api.internal.band.BandAccount;
import duppy.api.internal.queue.Job;
import duppy.api.internal.queue.Lane;
import duppy.api.internal.queue.PriorityLevel;
import duppy.api.internal.queue.ReadyQueue;
import duppy.api.internal.queue.ThreadJob;
import duppy.api.internal.support.Nanos;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Which job a worker starts next. It has no thread, lock or clock; {@link Chooser} guards it.
 *
 * <p>The order is that of {@link #choose}: the floor, a band's share, the queue's own order within
 * the worker's open ranks, and ahead of less urgent jobs a likely holder of a lock, in the place of
 * one that waits.
 */
final class Rules {

  /** A backlog counts as moving for this long after one of its threads has begun in its turn. */
  static final long MOVING_NANOS = 500 * Nanos.MILLI;

  /** Ages are known to one step, and a job is starved after 100 ms. */
  static final long STEP_NANOS = 20 * Nanos.MILLI;

  private static final int STEPS_TO_STARVE = 5;
  private static final int MOST_COSTLY_GUESSES = 2;
  private static final long ALL = ReadyQueue.ALL_RANKS;

  private enum Reason {
    ORDER,
    FLOOR,
    LINE,
    SHARE,
    YIELD,
    HOLDER
  }

  final Floor directFloor;
  final Floor threadedFloor;
  final Shares shares;
  final LockWaits lockWaits;

  /** Whether the last round found a starved job that may start with no place free. A hint. */
  volatile boolean floorPassesPlaces;

  private final ReadyQueue ready;
  private final Places places;
  private final Slots slots;

  private final Room room = new Room();

  /** The queue's mark at each of the last steps, the latest first. So no job reads the clock. */
  private final long[] marks = new long[2 * STEPS_TO_STARVE + 1];

  private long nextStepNanos;

  // Why the last choice fell as it did, and what it went ahead of.
  private Reason reason = Reason.ORDER;
  private int bestRank;
  private @Nullable Place lender;

  Rules(
      ReadyQueue ready,
      Places places,
      Slots slots,
      List<BandAccount> bands,
      Chooser.Workers workers) {
    this.ready = ready;
    this.places = places;
    this.slots = slots;
    lockWaits = new LockWaits(ready, places, slots, workers);
    directFloor = new Floor(workers::count);
    threadedFloor = new Floor(workers::count);
    shares = new Shares(ready, bands);
  }

  /** Returns the next job for a worker that runs none, and leaves it in the queue. */
  private @Nullable Job choose(int worker, long nowNanos) {
    lockWaits.advance(nowNanos);
    open(worker, places.openRanks(worker), !places.hasTask(worker));
    Job job = starved(directFloor, nowNanos);
    job = job != null ? job : starvedOrInOrder(nowNanos);
    return places.any() && reason == Reason.ORDER
        ? likelyHolderOr(likelyHolderOr(job, Place.SLOT, nowNanos), worker, nowNanos)
        : job;
  }

  /** Returns whether a worker would have a job, were it handed on from one of {@code rank}. */
  boolean hasJobBeside(int worker, int rank, boolean isTask) {
    open(worker, places.openRanks(worker) & ((1L << rank) - 1), !isTask && !places.hasTask(worker));
    Place kept = lockWaits.lendable(worker);
    return first() != null
        || (kept != null && kept.rank < rank && oldestIn(Lane.FRONT, ALL, room.slotRanks) != null);
  }

  /** Takes the next job for a worker that runs none, with a slot if it needs one. */
  @Nullable Job take(int worker, long nowNanos) {
    Job job = isUpToQueue() ? ready.first(worker, ALL, slots.openRanks(), true) : null;
    if (job == null || givesWay(job)) {
      job = choose(worker, nowNanos);
      noteChoice(job, nowNanos);
    } else {
      noteInOrder(job, nowNanos);
    }
    if (job != null) {
      ready.remove(job);
      if (slots.areNeededBy(job)) {
        slots.count(job.level.band, !(job instanceof ThreadJob), 1);
      }
    }
    return job;
  }

  /** For the holder of a slot: takes the job that {@code worker} would, if that is Threaded. */
  @Nullable Job takeIntoKeptSlot(int worker, long nowNanos) {
    Job job = ready.first(worker, ALL, slots.ranksOpenToKeptSlot(), true);
    boolean inOrder = isUpToQueue() && !givesWay(job);
    if (!inOrder) {
      open(worker, ALL, true);
      room.threadedRanks = room.slotRanks = slots.ranksOpenToKeptSlot();
      job = starvedOrInOrder(nowNanos);
    }
    if (job == null || !slots.areNeededBy(job)) {
      return null;
    }
    if (inOrder) {
      noteInOrder(job, nowNanos);
    } else {
      noteChoice(job, nowNanos);
    }
    ready.remove(job);
    slots.countInKeptSlot(job.level.band, !(job instanceof ThreadJob), 1);
    return job;
  }

  /** Most takes are, and so write nothing here that other workers must read. */
  private boolean isUpToQueue() {
    return !places.any() && !directFloor.isWanted && !threadedFloor.isWanted && !shares.exist();
  }

  private static boolean givesWay(@Nullable Job job) {
    return job instanceof ThreadJob stretch && stretch.givesWayTo != 0;
  }

  private static void noteInOrder(Job job, long nowNanos) {
    if (job.lane() == Lane.UNSTARTED) {
      job.level.movingUntilNanos = nowNanos + MOVING_NANOS;
    }
  }

  private void noteChoice(@Nullable Job job, long nowNanos) {
    if (job == null) {
      return;
    }
    switch (reason) {
      case ORDER -> noteInOrder(job, nowNanos);
      case FLOOR, LINE -> {
        Floor floor = job.level.execution == Execution.DIRECT ? directFloor : threadedFloor;
        floor.servedLine = reason == Reason.LINE;
        floor.begin(
            job, slots.areNeededBy(job) && (room.slotRanks & 1L << job.level.rank) == 0, nowNanos);
      }
      case SHARE -> {
        if (job.lane() != Lane.GATE) {
          Objects.requireNonNull(job.level.band).time(job.level.execution).prepay(nowNanos);
        }
      }
      case YIELD -> ((ThreadJob) Objects.requireNonNull(first())).givesWayTo = 0;
      case HOLDER -> {
        Place kept = Objects.requireNonNull(lender);
        kept.guesses += job.lane() == Lane.FRONT ? 0 : 1;
        if (kept.worker == Place.SLOT) {
          lockWaits.release(kept);
        }
      }
    }
    lender = null;
    if (shares.exist()) {
      shares.floodRank = bestRank;
    }
  }

  /** Ages the jobs, and notes for each floor whether a job may be waiting for it. */
  void observe(boolean threadsExist, long nowNanos) {
    if (!threadsExist) {
      Arrays.fill(marks, 0);
    } else if (nowNanos >= nextStepNanos) {
      nextStepNanos = nowNanos + STEP_NANOS;
      System.arraycopy(marks, 0, marks, 1, marks.length - 1);
      marks[0] = ready.mark();
    }
    open(ReadyQueue.ANY_WORKER, 0, true);
    directFloor.isWanted = threadsExist && isWanted(ALL, 0, nowNanos);
    threadedFloor.isWanted = threadsExist && isWanted(0, ALL, nowNanos);
    floorPassesPlaces =
        starved(directFloor, nowNanos) != null || starved(threadedFloor, nowNanos) != null;
  }

  private boolean isWanted(long direct, long threaded, long nowNanos) {

    return inLine(direct, threaded) != null
        || ifReadyFor(STEPS_TO_STARVE, oldest(direct, threaded, Lane.ALL, nowNanos)) != null;
  }

  private void open(int worker, long ranks, boolean tasksToo) {
    room.worker = worker;
    room.directRanks = ranks;
    room.slotRanks = slots.openRanks();
    room.threadedRanks = ranks & room.slotRanks;
    room.tasksToo = tasksToo;
    reason = Reason.ORDER;
  }

  private @Nullable Job first() {
    return ready.first(room.worker, room.directRanks, room.threadedRanks, room.tasksToo);
  }

  private @Nullable Job starvedOrInOrder(long nowNanos) {
    Job starved = starved(threadedFloor, nowNanos);
    Job best = starved != null ? null : first();
    if (best == null) {
      return starved;
    }
    bestRank = best.level.rank;
    Job ahead = shares.exist() ? because(Reason.SHARE, shares.owed(best, room, nowNanos)) : null;
    if (ahead == null && best instanceof ThreadJob stretch && stretch.givesWayTo != 0) {
      long lessUrgent = -2L << bestRank;
      Job below =
          ready.oldest(
              room.worker,
              room.directRanks & lessUrgent,
              room.threadedRanks & lessUrgent,
              room.lanes(),
              null);
      Job beside =
          ready.oldest(
              room.worker,
              room.directRanks & ~lessUrgent,
              room.threadedRanks & ~lessUrgent,
              room.lanes() & stretch.givesWayTo,
              best);
      ahead = because(Reason.YIELD, PriorityLevel.older(below, beside));
    }
    return ahead != null ? ahead : best;
  }

  private @Nullable Job starved(Floor floor, long nowNanos) {
    if (!floor.isDue(nowNanos)) {
      return null;
    }
    boolean isDirect = floor.equals(directFloor);
    long direct = isDirect ? room.directRanks : 0;
    long threaded = isDirect ? 0 : room.slotRanks;
    Job oldest = ifReadyFor(STEPS_TO_STARVE, oldest(direct, threaded, room.lanes(), nowNanos));
    if (floor.isOverdue(nowNanos)) {
      Job shutOut =
          isDirect ? oldest(ALL, 0, room.lanes(), nowNanos) : oldestPastStuckSlots(nowNanos);
      oldest = PriorityLevel.older(oldest, ifReadyFor(2 * STEPS_TO_STARVE, shutOut));
    }
    Job inLine = oldest != null && floor.servedLine ? null : inLine(direct, threaded);
    return inLine != null ? because(Reason.LINE, inLine) : because(Reason.FLOOR, oldest);
  }

  /**
   * A moving backlog with nothing more urgent ahead of it is not starved. Its first stretches are
   * often so short that the floor would soon begin it all.
   */
  private @Nullable Job oldest(long direct, long threaded, int lanes, long nowNanos) {
    long best = Long.lowestOneBit(ready.ranks(room.worker, ALL, threaded == 0 ? 0 : ALL));
    Job unstarted = oldestIn(Lane.UNSTARTED, direct, threaded);
    if (unstarted != null
        && 1L << unstarted.level.rank == best
        && nowNanos < unstarted.level.movingUntilNanos) {
      unstarted = oldestIn(Lane.UNSTARTED, direct & ~best, threaded & ~best);
    }
    return PriorityLevel.older(
        unstarted,
        ready.oldest(room.worker, direct, threaded, lanes & ~Lane.UNSTARTED.bit(), null));
  }

  private @Nullable Job oldestPastStuckSlots(long nowNanos) {
    long forTasks = room.tasksToo ? slots.ranksPastStuckLimits(true, nowNanos) : 0;
    return PriorityLevel.older(
        oldestIn(Lane.TASKS, 0, forTasks),
        oldest(0, slots.ranksPastStuckLimits(false, nowNanos), Lane.THREADS, nowNanos));
  }

  /** Each thread in a line wakes the next, so a more urgent one must not wait 100 ms for each. */
  private @Nullable Job inLine(long direct, long threaded) {
    return oldestIn(Lane.FRONT, direct & lockWaits.ranksInLine, threaded & lockWaits.ranksInLine);
  }

  private @Nullable Job ifReadyFor(int steps, @Nullable Job job) {
    return job != null && job.order < marks[steps] ? job : null;
  }

  /**
   * A likely holder may use the place or the slot of a thread that waits for a lock: first one that
   * was woken for a lock, and so is next in line.
   */
  private @Nullable Job likelyHolderOr(@Nullable Job job, int worker, long nowNanos) {
    Place kept = places.hasWaiter(worker) ? lockWaits.lendable(worker) : null;
    boolean isSlot = worker == Place.SLOT;
    if (kept == null
        || (job != null && job.level.rank <= kept.rank)
        || (isSlot && slots.outOfThreads)) {
      return job;
    }
    long threaded =
        isSlot
            ? slots.ranksOpenedBy(Objects.requireNonNull(kept.waiter).level.band) & ~room.slotRanks
            : room.slotRanks;
    Job holder = oldestIn(Lane.FRONT, isSlot ? 0 : ALL, threaded);
    // A guess is free while its place would stand idle. Otherwise it takes a core from other work.
    boolean isFree = job == null && places.runningRank(room.worker) == PriorityLevel.RANKS;
    if (holder == null
        && (isFree || kept.guesses < MOST_COSTLY_GUESSES)
        && (nowNanos - kept.sinceNanos >= LockWaits.GRACE_NANOS
            || !(isSlot || lockWaits.anyJobRuns()))) {
      holder = guessHolder(kept, isSlot ? 0 : ALL, threaded);
    }
    lender = holder != null ? kept : lender;
    return holder != null ? because(Reason.HOLDER, holder) : job;
  }

  /**
   * One that ran just before the wait may have slept in the lock. One that was signalled is in
   * line.
   */
  private @Nullable Job guessHolder(Place kept, long direct, long threaded) {
    ThreadJob latest = ready.ranLatest(room.worker, direct, threaded);
    return latest != null
            && latest.lastRanNanos() >= Math.max(0, kept.sinceNanos - LockWaits.KEEP_NANOS)
        ? latest
        : oldestIn(Lane.SIGNALLED, direct, threaded);
  }

  private @Nullable Job oldestIn(Lane lane, long direct, long threaded) {
    return ready.oldest(room.worker, direct, threaded, lane.bit(), null);
  }

  private @Nullable Job because(Reason why, @Nullable Job job) {
    if (job != null) {
      reason = why;
    }
    return job;
  }
}
