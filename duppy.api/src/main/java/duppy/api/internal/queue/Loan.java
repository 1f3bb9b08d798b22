package duppy.api.internal.queue;

import java.util.function.BooleanSupplier;

/**
 * An urgency that is lent to less urgent jobs, since its owner may be waiting for one of them. The
 * oldest of those goes ahead of any job that is no more urgent than the owner.
 *
 * @param among the jobs that may borrow it
 * @param readyBefore they must have been ready when {@link ReadyQueue#mark} returned this
 * @param isWanted whether the owner still waits; it must be quick
 */
public record Loan(int urgency, Among among, long readyBefore, BooleanSupplier isWanted) {
  /** Returns the bitmap of the less urgent ranks. */
  long borrowingRanks() {
    return urgency < PriorityLevel.RANKS ? -1L << urgency : 0;
  }
}
