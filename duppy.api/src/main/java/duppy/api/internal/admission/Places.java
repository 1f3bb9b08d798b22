package duppy.api.internal.admission;

import duppy.api.internal.queue.Partitions;
import duppy.api.internal.queue.PriorityLevel;
import duppy.api.internal.support.Nanos;
import java.util.concurrent.atomic.AtomicIntegerArray;
import org.jspecify.annotations.Nullable;

/**
 * The places that are held away from their workers. A worker starts only what is more urgent than
 * all of its own, so no rank ever runs more than one job for each worker.
 *
 * <p>It is changed under the chooser's lock. The public methods need no lock.
 */
public final class Places {
  /** How long a thread that waits for a lock keeps its place. */
  static final long KEEP_NANOS = 10 * Nanos.MILLI;

  /** A pause of the collector is one round, and so does not pass for a lock that is held long. */
  static final int KEEP_ROUNDS = 3;

  // A worker's summary is 0 while it has none. Its low bits count the ranks that it may not start.
  private static final int CLOSED_RANKS = 127;
  private static final int ANY = 128;
  private static final int TASK = 256;
  private static final int WAITER = 512;

  private final AtomicIntegerArray summaries = new AtomicIntegerArray(Partitions.MOST_WORKERS + 1);
  private volatile @Nullable Place newest;

  Places() {}

  public boolean any() {
    return newest != null;
  }

  public boolean any(int worker) {
    return summaries.get(worker) != 0;
  }

  /** Returns whether a task of that worker is still running elsewhere. */
  public boolean hasTask(int worker) {
    return (summaries.get(worker) & TASK) != 0;
  }

  public boolean hasWaiter(int worker) {
    return (summaries.get(worker) & WAITER) != 0;
  }

  boolean anyRunning() {
    Place place = newest;
    while (place != null && (place.waiter != null || place.isBlocked)) {
      place = place.older;
    }
    return place != null;
  }

  /** Returns the bitmap of the ranks that {@code worker} may start. */
  long openRanks(int worker) {
    int closed = summaries.get(worker) & CLOSED_RANKS;
    return closed == PriorityLevel.RANKS ? 0 : -1L >>> closed;
  }

  void add(Place place) {
    place.older = newest;
    newest = place;
    summarize(place.worker);
  }

  void remove(Place place) {
    Place younger = null;
    for (Place each = newest; each != null && !each.equals(place); each = each.older) {
      younger = each;
    }
    if (younger == null) {
      newest = place.older;
    } else {
      younger.older = place.older;
    }
    summarize(place.worker);
  }

  void setBlocked(Place place, boolean blocked) {
    place.isBlocked = blocked;
    summarize(place.worker);
  }

  @Nullable Place keptBy(Thread thread) {
    Place place = newest;
    while (place != null && !(place.waiter != null && place.waiter.thread().equals(thread))) {
      place = place.older;
    }
    return place;
  }

  /** Counts a round, and returns a place that has been kept for its time, if there is one. */
  @Nullable Place overdue(long nowNanos, int rounds) {
    Place overdue = null;
    for (Place place = newest; place != null; place = place.older) {
      if (place.waiter != null
          && (place.roundsSeen += rounds) >= KEEP_ROUNDS
          && nowNanos - place.sinceNanos >= KEEP_NANOS) {
        overdue = place;
      }
    }
    return overdue;
  }

  /**
   * Returns a worker's most urgent kept place, unless a job as urgent runs in one of its others.
   */
  @Nullable Place lendable(int worker) {
    Place kept = null;
    int runningRank = PriorityLevel.RANKS;
    for (Place place = newest; place != null; place = place.older) {
      if (place.worker == worker && place.waiter == null) {
        runningRank = place.isBlocked ? runningRank : Math.min(runningRank, place.rank);
      } else if (place.worker == worker && (kept == null || place.rank < kept.rank)) {
        kept = place;
      }
    }
    return kept != null && kept.rank < runningRank ? kept : null;
  }

  /** Returns whether a job that its worker began after {@code kept} still runs. */
  boolean isLent(Place kept) {
    for (Place place = newest; place != null && !place.equals(kept); place = place.older) {
      if (place.worker == kept.worker && place.waiter == null && !place.isBlocked) {
        return true;
      }
    }
    return false;
  }

  private void summarize(int worker) {
    int flags = 0;
    int closed = 0;
    for (Place place = newest; place != null; place = place.older) {
      if (place.worker == worker) {
        flags |=
            ANY
                | (place.holder == Place.Holder.TASK ? TASK : 0)
                | (place.waiter != null ? WAITER : 0);
        closed = place.isBlocked ? closed : Math.max(closed, PriorityLevel.RANKS - place.rank);
      }
    }
    summaries.set(worker, flags | closed);
  }
}
