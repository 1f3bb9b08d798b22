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
import java.util.function.BooleanSupplier;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Which job a worker starts next. It has no thread, lock or clock; {@link Chooser} guards it.
 *
 * <p>The order is that of {@link #choose}: the floor, a band's share, the queue's own order within
 * the worker's open ranks, and last a likely holder of a lock, in the place of one that waits.
 */
final class Rules {
  /** Most lock waits are over by then, since their holder is running. */
  static final long GRACE_NANOS = 200 * Nanos.MICRO;

  /** A backlog counts as moving for this long after one of its threads has begun in its turn. */
  static final long MOVING_NANOS = 500 * Nanos.MILLI;

  /** Ages are known to one step, and a job is starved after 100 ms. */
  static final long STEP_NANOS = 20 * Nanos.MILLI;

  private static final int STEPS_TO_STARVE = 5;
  private static final long ALL = ReadyQueue.ALL_RANKS;

  private enum Reason {
    ORDER,
    FLOOR,
    LINE,
    SHARE,
    YIELD,
    KEPT_SLOT
  }

  final Floor directFloor;
  final Floor threadedFloor;
  final Shares shares;

  /** The ranks that are less urgent than a thread that has waited long for a lock. */
  long ranksInLine;

  private final ReadyQueue ready;
  private final Places places;
  private final Slots slots;
  private final BooleanSupplier anyJobRuns;
  private final Room room = new Room();

  /** The queue's mark at each of the last steps, the latest first. So no job reads the clock. */
  private final long[] marks = new long[2 * STEPS_TO_STARVE + 1];

  private long nextStepNanos;

  // Why the last choice fell as it did, and what it went ahead of.
  private Reason reason = Reason.ORDER;
  private int bestRank;

  Rules(
      ReadyQueue ready,
      Places places,
      Slots slots,
      List<BandAccount> bands,
      IntSupplier workers,
      BooleanSupplier anyJobRuns) {
    this.ready = ready;
    this.places = places;
    this.slots = slots;
    this.anyJobRuns = anyJobRuns;
    directFloor = new Floor(workers);
    threadedFloor = new Floor(workers);
    shares = new Shares(ready, bands);
  }

  /** Returns the next job for a worker that runs none. This changes nothing. */
  @Nullable Job choose(int worker, long nowNanos) {
    open(worker, places.openRanks(worker), !places.hasTask(worker));
    Job job = starved(directFloor, nowNanos);
    job = job != null ? job : starvedOrInOrder(nowNanos);
    return places.any() ? likelyHolderOr(job, nowNanos) : job;
  }

  /** Returns the job that {@code worker} would take next if it had no places held. */
  @Nullable Job chooseForSlot(int worker, long nowNanos) {
    open(worker, ALL, true);
    room.threadedRanks = room.slotRanks = slots.ranksOpenToKeptSlot();
    return starvedOrInOrder(nowNanos);
  }

  /** Returns whether a worker would have a job, were it handed on from one of {@code rank}. */
  boolean hasJobBeside(int worker, int rank, boolean isTask) {
    open(worker, places.openRanks(worker) & ((1L << rank) - 1), !isTask && !places.hasTask(worker));
    Place kept = places.lendable(worker);
    return first() != null
        || (kept != null && kept.rank < rank && oldestIn(Lane.FRONT, ALL, room.slotRanks) != null);
  }

  /** Takes the next job for a worker that runs none. */
  @Nullable Job take(int worker, long nowNanos) {
    // Most takes are up to the queue alone, and so write nothing here that other workers must read.
    if (!places.any() && !directFloor.isWanted && !threadedFloor.isWanted && !shares.exist()) {
      Job job = ready.first(worker, ALL, slots.openRanks(), true);
      if (!(job instanceof ThreadJob stretch && stretch.givesWay)) {
        return job == null ? null : takeOut(job, true, nowNanos);
      }
    }
    Job job = choose(worker, nowNanos);
    return job == null ? null : takeChosen(job, nowNanos);
  }

  /** Takes the job that was chosen last. */
  Job takeChosen(Job job, long nowNanos) {
    switch (reason) {
      case ORDER -> {}
case FLOOR, LINE -> {
        Floor floor = job.level.execution == Execution.DIRECT ? directFloor : threadedFloor;
        floor.servedLine = reason == Reason.LINE;
        floor.begin(
            job, slots.areNeededBy(job) && (room.slotRanks & 1L << job.level.rank) == 0, nowNanos);
      }
      case SHARE ->
          Objects.requireNonNull(job.level.band).time(job.level.execution).prepay(nowNanos);
      case YIELD -> ((ThreadJob) Objects.requireNonNull(first())).givesWay = false;
      case KEPT_SLOT -> release(Objects.requireNonNull(places.lendable(Place.SLOT)));
    }
    if (shares.exist()) {
      shares.floodRank = bestRank;
    }
    return takeOut(job, reason == Reason.ORDER, nowNanos);
  }

  private Job takeOut(Job job, boolean inOrder, long nowNanos) {
    if (inOrder && job instanceof ThreadJob stretch && stretch.lane == Lane.UNSTARTED) {
      job.level.movingUntilNanos = nowNanos + MOVING_NANOS;
    }
    ready.remove(job);
    if (slots.areNeededBy(job)) {
      slots.count(job.level.band, !(job instanceof ThreadJob), 1);
    }
    return job;
  }

  void release(Place place) {
    places.remove(place);
    if (place.worker == Place.SLOT) {
      slots.count(Objects.requireNonNull(place.waiter).level.band, false, -1);
    }
  }

  boolean anyRuns() {
    return places.anyRunning() || anyJobRuns.getAsBoolean();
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
    directFloor.isWanted = threadsExist && isWanted(ALL, 0, nowNanos);
    threadedFloor.isWanted = threadsExist && isWanted(0, ALL, nowNanos);
  }

  private boolean isWanted(long direct, long threaded, long nowNanos) {
    open(ReadyQueue.ANY_WORKER, ALL, true);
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
    if (ahead == null && best instanceof ThreadJob stretch && stretch.givesWay) {
      ahead =
          because(
              Reason.YIELD,
              ready.oldest(room.worker, room.directRanks, room.threadedRanks, room.lanes(), best));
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
    return oldestIn(Lane.FRONT, direct & ranksInLine, threaded & ranksInLine);
  }

  private @Nullable Job ifReadyFor(int steps, @Nullable Job job) {
    return job != null && job.order < marks[steps] ? job : null;
  }

  /** Only a likely holder may use the place or the slot of a thread that waits for a lock. */
  private @Nullable Job likelyHolderOr(@Nullable Job job, long nowNanos) {
    Place slot = places.lendable(Place.SLOT);
    if (slot != null && !slots.outOfThreads && (job == null || job.level.rank >= slot.rank)) {
      long ranks =
          slots.ranksOpenedBy(Objects.requireNonNull(slot.waiter).level.band) & ~room.slotRanks;
      Job holder = because(Reason.KEPT_SLOT, likelyHolder(slot, 0, ranks, true));
      job = holder != null ? holder : job;
    }
    Place kept = job == null ? places.lendable(room.worker) : null;
    if (kept == null) {
      return job;
    }
    boolean mayGuess =
        !places.isLent(kept) && (nowNanos - kept.sinceNanos >= GRACE_NANOS || !anyRuns());
    return likelyHolder(kept, ALL, room.slotRanks, mayGuess);
  }

  /**
   * One that was woken for a lock is next in line. One that ran just before may have slept in it.
   */
  private @Nullable Job likelyHolder(Place kept, long direct, long threaded, boolean mayGuess) {
    Job next = oldestIn(Lane.FRONT, direct, threaded);
    if (next != null || !mayGuess) {
      return next;
    }
    ThreadJob latest = ready.ranLatest(room.worker, direct, threaded);
    return latest != null
            && latest.lastRanNanos() >= Math.max(0, kept.sinceNanos - Places.KEEP_NANOS)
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
