package duppy.api.internal.ranked;

import duppy.api.internal.admission.Chooser;
import duppy.api.internal.platform.SpinLock;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The ranked threads that are alive, linked through their own fields. A walk takes no lock: one
 * that is taken out meanwhile keeps its link to the next older, so the walk can go on from it.
 */
final class AliveList {
  private final SpinLock lock = new SpinLock();
  private final AtomicInteger walks = new AtomicInteger();
  private final Chooser chooser;
  private volatile @Nullable RankedThread youngest;

  /** It tells {@code chooser} whether there are any. */
  AliveList(Chooser chooser) {
    this.chooser = chooser;
  }

  void add(RankedThread ranked) {
    lock.lock();
    RankedThread older = youngest;
    ranked.older = older;
    if (older != null) {
      older.younger = ranked;
    } else {
      chooser.hasRankedThreads = true;
    }
    youngest = ranked;
    lock.unlock();
  }

  /** Returns whether it was here. */
  boolean remove(RankedThread ranked) {
    lock.lock();
    RankedThread younger = ranked.younger;
    RankedThread older = ranked.older;
    boolean wasHere = younger != null || ranked.equals(youngest);
    if (younger != null) {
      younger.older = older;
    } else if (wasHere) {
      youngest = older;
    }
    if (wasHere && older != null) {
      older.younger = younger;
    } else if (youngest == null) {
      chooser.hasRankedThreads = false;
    }
    ranked.younger = null;
    if (walks.get() == 0) {
      ranked.older = null;
    }
    lock.unlock();
    return wasHere;
  }

  /** Visits none twice, and misses none that is here from start to end. */
  void forEach(Consumer<RankedThread> visitor) {
    lock.lock();
    walks.incrementAndGet();
    lock.unlock();
    try {
      for (RankedThread each = youngest; each != null; each = each.older) {
        visitor.accept(each);
      }
    } finally {
      walks.decrementAndGet();
    }
  }
}
