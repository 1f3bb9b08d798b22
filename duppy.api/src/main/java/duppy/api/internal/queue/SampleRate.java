package duppy.api.internal.queue;

/**
 * Decides which jobs of one level are timed: all of them while they are few, and a falling share of
 * a flood. Threads update it without a lock, since a lost update only shifts the share a little.
 */
final class SampleRate {
  static final int SKIP = -1;
  private static final int SAMPLES_PER_HALVING = 64;
  private static final int MOST_HALVINGS = 12;

  /** One high bit for each halving of the share. A job is timed if its random number has none. */
  private int mask;

  private int samples;

  /** Returns {@link #SKIP}, or n if the job is timed and stands for 2^n jobs. */
  int draw(int random) {
    int current = mask;
    if ((random & current) != 0) {
      return SKIP;
    }
    int halvings = Integer.bitCount(current);
    if (halvings < MOST_HALVINGS && ++samples >= SAMPLES_PER_HALVING) {
      samples = 0;
      mask = current >> 1 | Integer.MIN_VALUE;
    }
    return halvings;
  }

  void reset() {
    mask = 0;
    samples = 0;
  }
}
