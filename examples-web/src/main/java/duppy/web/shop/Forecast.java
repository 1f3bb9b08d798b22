package duppy.web.shop;

import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

/** The takings to expect of another such period, nine times in ten between the low and the high. */
record Forecast(long lowCents, long medianCents, long highCents) {
  /** Draws as many sales again from those that were made, once for each trial. */
  static Forecast from(List<Long> takings, int trials) {
    long[] sales = takings.stream().mapToLong(Long::longValue).toArray();
    SplittableRandom random = new SplittableRandom();
    long[] totals = new long[trials];
    Arrays.setAll(totals, _ -> resampledTotal(sales, random));
    Arrays.sort(totals);
    return new Forecast(totals[trials / 20], totals[trials / 2], totals[trials - trials / 20]);
  }

  private static long resampledTotal(long[] sales, SplittableRandom random) {
    long total = 0;
    for (int i = 0; i < sales.length; i++) {
      total += sales[random.nextInt(sales.length)];
    }
    return total;
  }
}
