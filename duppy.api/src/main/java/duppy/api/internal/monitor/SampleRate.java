package duppy.api.internal.monitor;

import java.util.concurrent.ThreadLocalRandom;

/**
 * Decides which jobs of one route are timed: all of them while they are few, and a falling share of
 * a flood. Threads update it without a lock, since a lost update only shifts the share a little.
 */
public final class SampleRate {
  static final int SKIP = -1;
  private static final int SAMPLES_PER_HALVING = 64;
  private static final int MOST_HALVINGS = 12;

  private int halvings;
  private int samples;

  /** Returns {@link #SKIP}, or n if this job is to stand for 2^n jobs. */
  int draw() {
    int current = halvings;
    if ((ThreadLocalRandom.current().nextInt() & ((1 << current) - 1)) != 0) {
      return SKIP;
    }
    if (current < MOST_HALVINGS && ++samples >= SAMPLES_PER_HALVING) {
      samples = 0;
      halvings = current + 1;
    }
    return current;
  }

  void reset() {
    if (halvings != 0 || samples != 0) {
      halvings = 0;
      samples = 0;
    }
  }
}
