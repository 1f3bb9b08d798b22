package duppy.api.internal.admission;

import duppy.api.Execution;
import duppy.api.internal.band.BandAccount;
import duppy.api.internal.platform.SpinLock;
import duppy.api.internal.queue.Job;
import duppy.api.internal.queue.Lane;
import duppy.api.internal.queue.LatenessSampler;
import duppy.api.internal.queue.Partitions;
import duppy.api.internal.queue.PriorityLevel;
import duppy.api.internal.queue.ReadyQueue;
import duppy.api.internal.queue.ThreadJob;
import duppy.api.internal.support.FullHeap;
import duppy.api.internal.support.Nanos;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The ready jobs of the whole pool, and the places and slots that they run in, under one lock.
 * {@link Rules} says which goes next. Time is an argument, and nothing here wakes a thread.
 */
public final class Chooser {
  private static final Function<ThreadJob, Place> NEW_PLACE = Place::new;

  /** What the rules need to know of the workers. It is asked under the lock. */
  public interface Workers {
    int count();

    boolean runsJob(int worker);
  }

  private static final long ALL = ReadyQueue.ALL_RANKS;

  public final Places places = new Places();
  public final Slots slots;
  private final SpinLock lock = new SpinLock();
  private final ReadyQueue ready;
  private final Rules rules;

  // Written under the lock. Asking the rules themselves at each look for work would take that lock,
  // and would keep the compiler busy for seconds.
  private int changes;
  private final int[] foundNoneAt = new int[Partitions.MOST_WORKERS];

  /** Whether any ranked thread is alive. Only then is there a floor, or preemption. */
  public volatile boolean hasRankedThreads;

  /** Unless it is {@code budgeted}, Threaded jobs take no slot. */
  public Chooser(Partitions partitions, int slots, boolean budgeted, Workers workers) {
    this.slots = new Slots(partitions.bands, slots, budgeted);
    ready = new ReadyQueue(partitions);
    rules = new Rules(ready, places, this.slots, partitions.bands, workers);
  }

  /** Returns whether a take needs the time. Otherwise any will do. */
  public boolean needsTime() {
    return hasRankedThreads || rules.shares.exist();
  }

  /** Adds a job, last or {@code first} in its lane. A lock waiter's place is free for it again. */
  public void add(Job job, boolean first) {
    lockForChange();
    if (places.any() && job instanceof ThreadJob stretch) {
      rules.lockWaits.woken(stretch.thread());
    }
    rules.shares.noteReady(job);
    ready.add(job, first);
    lock.unlock();
  }

  /** Removes a job, and returns whether it was here. */
  public boolean remove(Job job) {
    return requeue(job, null, 0);
  }

  /**
   * If the job is here, moves it to the back of the level that {@code target} gives, or without one
   * takes it out. That is asked under the lock, so of two moves the later one holds. Returns
   * whether anything changed.
   */
  public boolean requeue(Job job, @Nullable Supplier<PriorityLevel> target, long nowNanos) {
    if (job.level.execution == Execution.IMMEDIATE) {
      return false;
    }
    lockForChange();
    try {
      PriorityLevel to =
          !ready.contains(job) ? job.level : target == null ? null : target.get().outsideBatch();
      if (job.level.equals(to)) {
        return false;
      }
      ready.remove(job);
      if (to != null) {
        job.level = to;
        // Its wait until now was at another rank, and says nothing of this one's.
        job.readyStamp = LatenessSampler.rounded(nowNanos);
        rules.shares.noteReady(job);
        ready.add(job, false);
      }
      return true;
    } finally {
      lock.unlock();
    }
  }

  /** Takes the next job for {@code worker}, with a slot if it needs one. */
  public @Nullable Job take(int worker, long nowNanos) {
    lock.lock();
    Job job = rules.take(worker, nowNanos);
    if (job == null) {
      foundNoneAt[worker] = changes;
    }
    lock.unlock();
    return job;
  }

  /**
   * For the holder of a slot, whose job of {@code band} has ended: takes the job that {@code
   * worker} would take next, provided that it is Threaded. This spares a trip through the worker.
   * If there is none, the caller still owes {@link #returnSlot}.
   */
  public @Nullable Job takeKeepingSlot(
      int worker, @Nullable BandAccount band, boolean wasTask, long nowNanos) {
    lock.lock();
    slots.countInKeptSlot(band, wasTask, -1);
    Job job = rules.takeIntoKeptSlot(worker, nowNanos);
    lock.unlock();
    return job;
  }

  public void returnSlot() {
    lockForChange();
    slots.count(null, false, -1);
    slots.outOfThreads = false;
    lock.unlock();
  }

  /** Undoes a take for which no thread could be made, and gives out no slot for now. */
  public void putBack(Job job) {
    lock.lock();
    ready.add(job, true);
    slots.outOfThreads = true;
    slots.count(job.level.band, !(job instanceof ThreadJob), -1);
    lock.unlock();
  }

  /** Gives out slots again after a {@link #putBack}, and returns whether that was needed. */
  public boolean retryThreads() {
    lockForChange();
    boolean wasOut = slots.outOfThreads;
    slots.outOfThreads = false;
    lock.unlock();
    return wasOut;
  }

  @SuppressWarnings("NonAtomicVolatileUpdate")
  public void changeSlots(int change) {
    lockForChange();
    slots.budget.limit += change;
    lock.unlock();
  }

  /** Counts a job that goes on while its worker is handed on. */
  public void hold(Place place) {
    lock.lock();
    places.add(place);
    lock.unlock();
  }

  public void release(Place place) {
    lockForChange();
    places.remove(place);
    lock.unlock();
  }

  /** A blocked job leaves its place to others, and has it again when it goes on. */
  public void setBlocked(Place place, boolean blocked) {
    lockForChange();
    places.setOpen(place, blocked);
    lock.unlock();
  }

  /**
   * Called by whoever has run a job from {@code worker}. Returns whether the job is a stretch that
   * now keeps its place or its slot, since it waits for a lock.
   */
  public boolean ended(Job job, int worker, LongSupplier clock) {
    Floor floor = floorOf(job);
    if (floor != null) {
      long now = clock.getAsLong();
      lock.lock();
      floor.end(job, now);
      lock.unlock();
    }
    return job instanceof ThreadJob stretch && stretch.waitsForLock() && keep(stretch, worker);
  }

  private boolean keep(ThreadJob stretch, int worker) {
    Place place = FullHeap.make(NEW_PLACE, stretch);
    if (place == null) {
      return false;
    }
    place.worker = slots.areNeededBy(stretch) ? Place.SLOT : worker;
    lockForChange();
    // Look under the lock. Pairs with a wake-up, which ends the wait and then adds its stretch.
    boolean kept = stretch.waitsForLock() && rules.lockWaits.keep(place, stretch);
    lock.unlock();
    return kept;
  }

  public boolean isOnFloor(Job job) {
    return floorOf(job) != null;
  }

  private @Nullable Floor floorOf(Job job) {
    return job.equals(rules.directFloor.job)
        ? rules.directFloor
        : job.equals(rules.threadedFloor.job) ? rules.threadedFloor : null;
  }

  /** Called in each round for a job that {@link #isOnFloor}. */
  public void observeOnFloor(Job job, boolean isBlocked, long nowNanos) {
    lock.lock();
    Floor floor = floorOf(job);
    if (floor != null) {
      floor.observe(job, isBlocked, nowNanos);
    }
    lock.unlock();
  }

  /** Called every few milliseconds, to age the waits and the jobs. It takes no memory. */
  public void round(long nowNanos) {
    lockForChange();
    rules.lockWaits.round(nowNanos);
    slots.observe(nowNanos);
    rules.observe(hasRankedThreads, nowNanos);
    lock.unlock();
  }

  /** Returns whether a {@link #round} may have something to do. */
  public boolean needsRounds() {
    return places.any() || (hasRankedThreads && ready.ranks(ReadyQueue.ANY_WORKER, ALL, ALL) != 0);
  }

  /** A hint, which takes no lock, of whether a take is worth trying. */
  public boolean mayHaveJobFor(int worker) {
    return hasJobInOpenRanks(worker)
        || (mayPassLimits(worker) && ready.ranks(worker, ALL, ALL) != 0);
  }

  private boolean hasJobInOpenRanks(int worker) {
    long open = places.any() ? places.openRanks(worker) : ALL;
    return ready.ranks(worker, open, open & slots.openRanks()) != 0;
  }

  private boolean mayPassLimits(int worker) {
    return rules.floorPassesPlaces || places.hasWaiter(worker) || places.hasWaiter(Place.SLOT);
  }

  /**
   * Returns whether a take may find a job: one is there in order, or the rules may allow one and
   * something has changed since that worker last found none. It is a hint, unless {@link
   * #synchronize} came first.
   */
  public boolean hasJobFor(int worker) {
    return (hasJobInOpenRanks(worker) && !places.hasTask(worker))
        || (foundNoneAt[worker] != changes && mayHaveJobFor(worker));
  }

  /** Returns whether a worker would have a job, were it handed on from one of {@code rank}. */
  public boolean hasJobBeside(int worker, int rank, boolean isTask) {
    lock.lock();
    boolean found = rules.hasJobBeside(worker, rank, isTask);
    lock.unlock();
    return found;
  }

  /** Returns when a worker whose place is kept may lend it more freely, or never. */
  public long lendsAtNanos(int worker) {
    if (!places.hasWaiter(worker)) {
      return Nanos.NEVER;
    }
    lock.lock();
    Place kept = rules.lockWaits.lendable(worker);
    lock.unlock();
    return kept == null ? Nanos.NEVER : kept.sinceNanos + LockWaits.GRACE_NANOS;
  }

  /** A hint of the best rank among the jobs that lack only a place on {@code worker}, or 64. */
  public int bestRank(int worker) {
    return Long.numberOfTrailingZeros(ready.ranks(worker, ALL, slots.openRanks()));
  }

  /** A hint of whether any job of those ranks lacks only a place. */
  public boolean hasReady(long ranks) {
    return ready.ranks(ReadyQueue.ANY_WORKER, ranks, ranks & slots.openRanks()) != 0;
  }

  /** Returns the bitmap of the ranks that have a job which waits for the budget or for its band. */
  public long ranksWaitingForSlots() {
    return ready.ranks(ReadyQueue.ANY_WORKER, 0, ~slots.openRanks());
  }

  public boolean hasTaskInSlot() {
    lock.lock();
    boolean any = slots.budget.ofTasks > 0;
    lock.unlock();
    return any;
  }

  public boolean isStarvedOfSlots() {
    return !slots.hasFree() && ranksWaitingForSlots() != 0;
  }

  /** A hint of whether a more urgent job would get the slot that one of {@code level} holds. */
  public boolean isSlotWanted(PriorityLevel level) {
    return (ranksWaitingForSlots() & ((1L << level.rank) - 1) & slots.ranksOpenedBy(level.band))
        != 0;
  }

  /**
   * Orders the caller with every change: it sees those before, and whoever makes a later one sees
   * what the caller wrote, such as that it is going to sleep. Returns a number above the {@code
   * order} of every job so far, and of no later one.
   */
  public long synchronize() {
    lock.lock();
    long mark = ready.mark();
    lock.unlock();
    return mark;
  }

  /** Returns whether a Direct job of {@code rank} that was ready at a mark still is. */
  public boolean hasDirectBefore(int rank, long mark) {
    lock.lock();
    Job job = ready.oldest(ReadyQueue.ANY_WORKER, 1L << rank, 0, Lane.ALL, null);
    boolean found = job != null && job.order < mark;
    lock.unlock();
    return found;
  }

  /** {@code wanted} is asked under the lock, so it must be quick. */
  public boolean anyMatch(Predicate<Job> wanted) {
    lock.lock();
    try {
      return ready.anyMatch(wanted);
    } finally {
      lock.unlock();
    }
  }

  private void lockForChange() {
    lock.lock();
    changes++;
  }

  /** Takes the best job whatever the room, for a stop. */
  public @Nullable Job takeAny() {
    lock.lock();
    Job job = ready.first(ReadyQueue.ANY_WORKER, ALL, ALL, true);
    if (job != null) {
      ready.remove(job);
    }
    lock.unlock();
    return job;
  }
}
