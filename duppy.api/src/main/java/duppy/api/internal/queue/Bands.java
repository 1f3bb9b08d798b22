package duppy.api.internal.queue;

import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.IntSupplier;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** A scheduler's bands, and what they change in the order of the ready queue. */
public final class Bands {

  private final List<BandAccount> all;
  private final BandAccount[] withShares;
  private final boolean haveShares;
  private final LongSupplier clock;

  /** The ranks of the bands that hold all the slots they may. Written under the queue's lock. */
  private volatile long cappedRanks;

  /**
   * A share goes ahead only of ranks that have had their turn already, which is a flood, and never
   * of a more urgent job that has just come. Guarded by the queue's lock.
   */
  private int floodRank;

  public Bands(List<BandLimits> limits, IntSupplier workers, LongSupplier clock) {
    this.clock = clock;
    all =
        limits.stream()
            .sorted(Comparator.comparingInt(BandLimits::from))
            .map(each -> new BandAccount(each, workers))
            .toList();
    withShares = all.stream().filter(band -> band.limits.share() > 0).toArray(BandAccount[]::new);
    haveShares = withShares.length > 0;
  }

  public List<BandAccount> all() {
    return all;
  }

  /** It allocates nothing. */
  public @Nullable BandAccount of(int rank) {
    for (int i = 0; i < all.size(); i++) {
      if ((all.get(i).limits.ranks() & 1L << rank) != 0) {
        return all.get(i);
      }
    }
    return null;
  }

  long cappedRanks() {
    return cappedRanks;
  }

  @SuppressWarnings("NonAtomicVolatileUpdate")
  void changeSlotsInUse(@Nullable BandAccount band, int change) {
    if (band != null) {
      band.slotsInUse += change;
      long ranks = band.limits.ranks();
      cappedRanks =
          band.slotsInUse >= band.limits.slots() ? cappedRanks | ranks : cappedRanks & ~ranks;
    }
  }

  boolean haveShares() {
    return haveShares;
  }

  /** Reads the clock only if a share needs it. */
  long nowNanos() {
    return haveShares ? clock.getAsLong() : 0;
  }

  /** Returns the job that goes ahead of {@code best}, of the band that has been owed longest. */
  @Nullable Job owed(ReadySearch search, Job best, int worker, long threadedRanks, long nowNanos) {
    Job owed = null;
    long owedSince = nowNanos;
    for (BandAccount band : withShares) {
      if (best.level.rank >= floodRank
          && best.level.rank < band.limits.from()
          && band.isOwed(owedSince)) {
        long ranks = band.limits.ranks();
        Job first =
            search.first(
                ReadySearch.BY_RANK,
                Among.ALL_JOBS,
                worker,
                ranks,
                ranks & threadedRanks,
                Long.MAX_VALUE);
        if (first != null) {
          owed = first;
          owedSince = band.time.dueNanos();
        }
      }
    }
    return owed;
  }

  /** Notes a take: of {@code best}, or of the job that {@link #owed} put ahead of it. */
  void noteTake(Job best, @Nullable Job owed, long nowNanos) {
    if (haveShares) {
      floodRank = best.level.rank;
      if (owed != null) {
        Objects.requireNonNull(owed.level.band).time.prepay(nowNanos);
      }
    }
  }
}
