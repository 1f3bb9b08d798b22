package duppy.api;

import duppy.api.internal.band.BandLimits;
import java.time.Duration;

/**
 * A range of ranks with limits of its own; see {@link Scheduler.Builder#band}. A band is immutable:
 * each method returns a new one, or throws {@link IllegalArgumentException} for a bad value.
 *
 * <p>A limit refuses only new work, with a {@link java.util.concurrent.RejectedExecutionException}
 * that names the band and the limit. It never refuses a resume, a follow-up, a {@code call} or a
 * ranked thread. {@link Scheduler#admits} asks without throwing.
 */
public sealed interface Band permits BandLimits {
  /**
   * {@return a band with no limits yet}
   *
   * @param from its most urgent rank
   * @param to its least urgent rank, which is included
   */
  static Band ranks(int from, int to) {
    return BandLimits.none(from, to);
  }

  /**
   * {@return this band, with its Threaded work holding {@code slots} of the budget at most} Past
   * that its Threaded work is passed over, and other work runs.
   *
   * @param slots 1 or more
   */
  Band maxBlocking(int slots);

  /**
   * {@return this band, with a {@link Scheduler.Builder#maxPending} of its own} Unfinished work
   * counts at its current priority. So does each caller at a gate, and each ticket.
   *
   * @param tasks 1 or more
   */
  Band maxPending(int tasks);

  /**
   * {@return this band, refusing new work while its oldest ready task, or waiter for a permit, has
   * waited longer than {@code wait}} It also bounds each wait at a {@link duppy.api.sync.Gate}.
   *
   * @param wait a positive duration
   */
  Band maxWait(Duration wait);

  /**
   * {@return this band, getting at least {@code share} of the workers' time while it has ready
   * work} That holds over about 100 ms, and an idle band saves up nothing.
   *
   * @param share above 0; the shares of a scheduler's bands must add up to less than 1
   */
  Band minShare(double share);
}
