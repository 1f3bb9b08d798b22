package duppy.api.internal.monitor;

/**
 * Decides which jobs of one route are timed: all of them while they are few, and a falling share of
 * a flood. Threads update it without a lock, since a lost update only shifts the share a little.
 */
public final class SampleRate {
  private static final int SAMPLES_PER_HALVING = 64;
  private static final int MOST_HALVINGS = 12;

  /** The high bits that must be clear in a winning lot: one for each halving of the share. */
  private int mask;

  private int samples;

  boolean isWonBy(int lot) {
    return (lot & mask) == 0;
  }

  /** Counts a job that is timed, and returns n if it stands for 2^n jobs. */
  int count() {
    int current = mask;
    int halvings = Integer.bitCount(current);
    if (halvings < MOST_HALVINGS && ++samples >= SAMPLES_PER_HALVING) {
      samples = 0;
      mask = current >> 1 | Integer.MIN_VALUE;
    }
    return halvings;
  }

  void reset() {
    if (mask != 0 || samples != 0) {
      mask = 0;
      samples = 0;
    }
  }
}
