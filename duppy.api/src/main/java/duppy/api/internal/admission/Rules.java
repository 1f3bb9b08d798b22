package duppy.api.internal.admission;

import duppy.api.Execution;
import duppy.api.internal.band.BandAccount;
import duppy.api.internal.queue.Job;
import duppy.api.internal.queue.Lane;
import duppy.api.internal.queue.LatenessSampler;
import duppy.api.internal.queue.PriorityLevel;
import duppy.api.internal.queue.ReadyQueue;
import duppy.api.internal.queue.ThreadJob;
import duppy.api.internal.support.Nanos;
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

  /** No job counts as ready for longer than ranked threads have existed. */
  volatile long threadsSinceNanos;

  /** The ranks that are less urgent than a thread that has waited long for a lock. */
  long ranksInLine;

  private final ReadyQueue ready;
  private final Places places;
  private final Slots slots;
  private final BooleanSupplier anyJobRuns;
  private final Room room = new Room();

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

  /** Takes the job that was chosen last out of the queue, with a slot if it needs one. */
  void take(Job job, long nowNanos) {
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
    ready.remove(job);
    if (slots.areNeededBy(job)) {
      slots.count(job.level.band, !(job instanceof ThreadJob), 1);
    }
  }

  void release(Place place) {
    places.remove(place);
    if (place.worker == Place.SLOT) {
      slots.count(Objects.requireNonNull(place.waiter).level.band, false, -1);
    }
  }

  /** Notes for each floor whether a job may be waiting for it. */
  void observe(boolean threadsExist, long nowNanos) {
    directFloor.isWanted = threadsExist && isWanted(ALL, 0, nowNanos);
    threadedFloor.isWanted = threadsExist && isWanted(0, ALL, nowNanos);
  }

  private boolean isWanted(long direct, long threaded, long nowNanos) {
    open(ReadyQueue.ANY_WORKER, ALL, true);
    return inLine(direct, threaded) != null
        || ifReadyFor(
                Floor.STARVED_NANOS,
                ready.oldest(room.worker, direct, threaded, Lane.ALL, null),
                nowNanos)
            != null;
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
    Job oldest =
        ifReadyFor(
            Floor.STARVED_NANOS,
            ready.oldest(room.worker, direct, threaded, room.lanes(), null),
            nowNanos);
    if (floor.isOverdue(nowNanos)) {
      Job shutOut =
          isDirect
              ? ready.oldest(room.worker, ALL, 0, room.lanes(), null)
              : oldestPastStuckSlots(nowNanos);
      oldest = PriorityLevel.older(oldest, ifReadyFor(2 * Floor.STARVED_NANOS, shutOut, nowNanos));
    }
    Job inLine = oldest != null && floor.servedLine ? null : inLine(direct, threaded);
    return inLine != null ? because(Reason.LINE, inLine) : because(Reason.FLOOR, oldest);
  }

  private @Nullable Job oldestPastStuckSlots(long nowNanos) {
    long forTasks = room.tasksToo ? slots.ranksPastStuckLimits(true, nowNanos) : 0;
    return PriorityLevel.older(
        oldestIn(Lane.TASKS, 0, forTasks),
        ready.oldest(
            room.worker, 0, slots.ranksPastStuckLimits(false, nowNanos), Lane.THREADS, null));
  }

  /** Each thread in a line wakes the next, so a more urgent one must not wait 100 ms for each. */
  private @Nullable Job inLine(long direct, long threaded) {
    return oldestIn(Lane.FRONT, direct & ranksInLine, threaded & ranksInLine);
  }

  private @Nullable Job ifReadyFor(long nanos, @Nullable Job job, long nowNanos) {
    return job != null
            && nowNanos - Math.max(threadsSinceNanos, LatenessSampler.readyNanos(job)) >= nanos
        ? job
        : null;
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
        !places.isLent(kept)
            && (nowNanos - kept.sinceNanos >= GRACE_NANOS
                || !(places.anyRunning() || anyJobRuns.getAsBoolean()));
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
