package duppy.api.internal.support;

/** Makes a stack that is nearly full overflow now, before a step that cannot be left half done. */
public final class StackProbe {
  /** Each frame keeps twelve longs across its call, so these take 4 KiB at least. */
  private static final int FRAMES = 32;

  @SuppressWarnings("UnusedVariable") // Keeps the compiler from dropping the frames.
  private static long sink;

  private StackProbe() {}

  public static void requireRoom() {
    if (descend(FRAMES, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12) == 0) {
      sink++;
    }
  }

  @SuppressWarnings("TooManyParameters")
  private static long descend(
      int left,
      long a,
      long b,
      long c,
      long d,
      long e,
      long f,
      long g,
      long h,
      long i,
      long j,
      long k,
      long l) {
    long below = left == 0 ? 0 : descend(left - 1, b, c, d, e, f, g, h, i, j, k, l, a);
    long mixed = ((((below ^ a) + b) ^ c) + d) ^ e;
    return ((((((mixed + f) ^ g) + h) ^ i) + j) ^ k) + l;
  }
}
