package duppy.api.internal.admission;

import duppy.api.internal.queue.PriorityLevel;
import duppy.api.internal.queue.ReadyQueue;
import duppy.api.internal.queue.ThreadJob;
import duppy.api.internal.support.Nanos;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The places that are kept for threads which wait for a lock. The chooser's lock guards it.
 *
 * <p>A lock around a remote call must not idle the cores, and a monitor does not show which lock it
 * is. So idle time is rationed for all locks together. Once long waits have used up their part, a
 * place stands idle only for the grace; once all waits have used up theirs, none is kept.
 */
final class LockWaits {
  static final long KEEP_NANOS = 10 * Nanos.MILLI;

  /** A wait is usually over by then, if its lock's holder is running. */
  static final long GRACE_NANOS = 200 * Nanos.MICRO;

  /** A pause of the collector is one round, and so does not pass for a long wait. */
  private static final int KEEP_ROUNDS = 3;

  private static final long LONGEST_ROUND_NANOS = 3 * Nanos.MILLI;
  private static final long MOST_CREDIT_NANOS = 50 * Nanos.MILLI;
  private static final int PARTS_FOR_LONG_WAITS = 20;
  private static final int PARTS_FOR_ALL_WAITS = 5;

  /** The ranks that are less urgent than a thread which still waits, and keeps no place. */
  long ranksInLine;

  private final ReadyQueue ready;
  private final Places places;
  private final Slots slots;
  private final Chooser.Workers workers;

  /** One such thread for each rank. */
  private final @Nullable ThreadJob[] unplaced = new ThreadJob[PriorityLevel.RANKS];

  private long creditForLongNanos = MOST_CREDIT_NANOS;
  private long creditForAllNanos = 2 * MOST_CREDIT_NANOS;
  private long lastRoundNanos;

  LockWaits(ReadyQueue ready, Places places, Slots slots, Chooser.Workers workers) {
    this.ready = ready;
    this.places = places;
    this.slots = slots;
    this.workers = workers;
  }

  /** Returns whether {@code waiter} may keep that place. */
  boolean keep(Place place, ThreadJob waiter) {
    if (creditForAllNanos <= 0 || (creditForLongNanos <= 0 && place.worker == Place.SLOT)) {
      noteUnplaced(waiter);
      return false;
    }
    place.waiter = waiter;
    place.sinceNanos = waiter.lastRanNanos();
    place.opensAtNanos = creditForLongNanos > 0 ? Nanos.NEVER : place.sinceNanos + GRACE_NANOS;
    places.add(place);
    if (place.worker == Place.SLOT) {
      slots.count(waiter.level.band, false, 1);
    }
    return true;
  }

  void woken(Thread thread) {
    for (Place place = places.newest; place != null; place = place.older) {
      if (place.waiter != null && place.waiter.thread().equals(thread)) {
        release(place);
      }
    }
  }

  void release(Place kept) {
    places.remove(kept);
    if (kept.worker == Place.SLOT) {
      slots.count(Objects.requireNonNull(kept.waiter).level.band, false, -1);
    }
  }

  /** Opens the places whose grace is over. */
  void advance(long nowNanos) {
    for (Place place = places.newest; place != null; place = place.older) {
      if (!place.isOpen && nowNanos >= place.opensAtNanos) {
        places.setOpen(place, true);
      }
    }
  }

  /** Returns a worker's most urgent kept place, unless a job as urgent runs in another of its. */
  @Nullable Place lendable(int worker) {
    Place kept = null;
    for (Place place = places.newest; place != null; place = place.older) {
      if (place.worker == worker
          && place.waiter != null
          && (kept == null || place.rank < kept.rank)) {
        kept = place;
      }
    }
    return kept != null && kept.rank < places.runningRank(worker) ? kept : null;
  }

  /** Returns whether the holder of some lock may be running. */
  boolean anyJobRuns() {
    for (int worker = 0; worker < workers.count(); worker++) {
      if (runsJob(worker)) {
        return true;
      }
    }
    return false;
  }

  private boolean runsJob(int worker) {
    return workers.runsJob(worker)
        || (places.any(worker) && places.runningRank(worker) < PriorityLevel.RANKS);
  }

  /** Charges for the places that stand idle, and frees those that were kept for their time. */
  void round(long nowNanos) {
    advance(nowNanos);
    long elapsed = nowNanos - lastRoundNanos;
    lastRoundNanos = nowNanos;
    creditForLongNanos =
        Math.min(MOST_CREDIT_NANOS, creditForLongNanos + elapsed / PARTS_FOR_LONG_WAITS);
    creditForAllNanos =
        Math.min(2 * MOST_CREDIT_NANOS, creditForAllNanos + elapsed / PARTS_FOR_ALL_WAITS);
    for (Place place = places.newest; place != null; place = place.older) {
      ThreadJob waiter = place.waiter;
      if (waiter != null && standsIdle(place)) {
        long cost =
            Math.min(elapsed, LONGEST_ROUND_NANOS)
                / (place.worker == Place.SLOT ? Math.max(1, slots.inUse()) : workers.count());
        creditForAllNanos -= cost;
        creditForLongNanos -= nowNanos - place.sinceNanos > 2 * GRACE_NANOS ? cost : 0;
      }
      if (waiter != null
          && ++place.roundsSeen >= KEEP_ROUNDS
          && nowNanos - place.sinceNanos >= KEEP_NANOS) {
        release(place);
        noteUnplaced(waiter);
      }
    }
    ranksInLine = 0;
    for (int rank = 0; rank < unplaced.length; rank++) {
      ranksInLine |= isUnplaced(rank) ? -2L << rank : 0;
    }
  }

  private boolean standsIdle(Place kept) {
    return kept.worker == Place.SLOT
        ? ready.ranks(ReadyQueue.ANY_WORKER, 0, ~slots.openRanks()) != 0
        : !kept.isOpen
            && !runsJob(kept.worker)
            && ready.ranks(kept.worker, ReadyQueue.ALL_RANKS, slots.openRanks()) != 0;
  }

  private void noteUnplaced(ThreadJob waiter) {
    if (!isUnplaced(waiter.level.rank)) {
      unplaced[waiter.level.rank] = waiter;
    }
  }

  /** Forgets a wait that is over. */
  private boolean isUnplaced(int rank) {
    ThreadJob waiter = unplaced[rank];
    if (waiter != null && !waiter.waitsForLock()) {
      unplaced[rank] = null;
    }
    return unplaced[rank] != null;
  }
}
