package duppy.api.internal.gate;

import duppy.api.internal.support.Nanos;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Which flows of one line are costly: most of their recent pieces of work computed for long. It has
 * a fixed size, and knows a flow by its hash alone, so it keeps no key alive.
 *
 * <p>Any thread may use it. A race loses a vote, and the answers only decide an order.
 */
final class FlowCosts {
  private static final long COSTLY_NANOS = 5 * Nanos.MILLI;

  // A long piece is a vote for, and a short one a vote against. A pause of the collector makes
  // several pieces of a cheap flow long at once, so that one can be far from the threshold.
  private static final int FEWEST_VOTES = -8;
  private static final int VOTES_OF_COSTLY = 2;
  private static final int MOST_VOTES = 4;

  /** A flow may be in any of this many records, and takes the one with the fewest votes. */
  static final int WAYS = 4;

  private static final int SET_BITS = 6;

  // A record is 0, or a hash, a usual cost in microseconds, and votes that are stored above 0.
  private static final int VOTE_BITS = 4;
  private static final long MOST_MICROS = (1L << (Integer.SIZE - VOTE_BITS)) - 1;

  /** A plain array, since an atomic one takes memory at its first use. */
  private final long[] records = new long[WAYS << SET_BITS];

  /** Spares a line with no long work the look-ups. */
  private volatile boolean isEmpty = true;

  boolean isEmpty() {
    return isEmpty;
  }

  /** Returns what a piece of a costly flow usually computes for, and 0 for any other flow. */
  long costNanos(@Nullable Object key) {
    if (isEmpty) {
      return 0;
    }
    int hash = Objects.hashCode(key);
    long record = records[indexFor(hash)];
    return isOf(record, hash) && votes(record) >= VOTES_OF_COSTLY
        ? micros(record) * Nanos.MICRO
        : 0;
  }

  static boolean isLong(long computedNanos) {
    return computedNanos >= COSTLY_NANOS;
  }

  /** Notes a piece of work that has ended. */
  void note(@Nullable Object key, long computedNanos) {
    boolean isLong = isLong(computedNanos);
    if (isEmpty) {
      if (!isLong) {
        return;
      }
      isEmpty = false;
    }
    int hash = Objects.hashCode(key);
    int index = indexFor(hash);
    long old = records[index];
    long micros = Math.min(computedNanos / Nanos.MICRO, MOST_MICROS);
    if (!isOf(old, hash)) {
      if (isLong) {
        // A full set ages, or flows that have left would keep it for ever.
        for (int way = 0; old != 0 && way < WAYS; way++) {
          voteAgainst(setOf(hash) * WAYS + way);
        }
        records[index] = recordOf(hash, micros, 1);
      }
    } else if (isLong) {
      int votes = Math.min(votes(old) + 1, MOST_VOTES);
      records[index] = recordOf(hash, (micros(old) + micros) / 2, votes);
    } else {
      voteAgainst(index);
    }
  }

  private void voteAgainst(int index) {
    long record = records[index];
    if (votes(record) > FEWEST_VOTES) {
      records[index] = record - 1;
    }
  }

  static int setOf(int hash) {
    return (hash * 0x9E3779B9) >>> (Integer.SIZE - SET_BITS);
  }

  /** Returns where its record is, or else where that would go. */
  private int indexFor(int hash) {
    int first = setOf(hash) * WAYS;
    int weakest = first;
    for (int index = first; index < first + WAYS; index++) {
      long record = records[index];
      if (isOf(record, hash)) {
        return index;
      }
      weakest = votes(record) < votes(records[weakest]) ? index : weakest;
    }
    return weakest;
  }

  private static long recordOf(int hash, long micros, int votes) {
    return ((long) hash << Integer.SIZE) | (micros << VOTE_BITS) | (votes - FEWEST_VOTES + 1);
  }

  private static boolean isOf(long record, int hash) {
    return record != 0 && (int) (record >> Integer.SIZE) == hash;
  }

  private static long micros(long record) {
    return (record >> VOTE_BITS) & MOST_MICROS;
  }

  private static int votes(long record) {
    return (int) (record & ((1 << VOTE_BITS) - 1)) + FEWEST_VOTES - 1;
  }
}
