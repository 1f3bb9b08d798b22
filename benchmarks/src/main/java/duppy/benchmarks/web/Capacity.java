package duppy.benchmarks.web;

import duppy.benchmarks.harness.Verify;
import java.io.IOException;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.Map;

/**
 * The most requests a second that a route could serve: the size of its bottleneck, divided by the
 * time of one request alone. The first shop on a database is timed, so that all get the same load.
 */
final class Capacity {
  private static final int TIMINGS = 5;

  private final Map<Route, Double> perSecond = new EnumMap<>(Route.class);

  /** The shop must be idle. */
  double of(Route route, RunningShop shop) throws IOException {
    if (!perSecond.containsKey(route)) {
      long[] nanos = new long[TIMINGS];
      for (int i = 0; i < TIMINGS; i++) {
        long start = System.nanoTime();
        Verify.that(
            Get.isServed(shop.uri(route.path()), Get.LONG_PATIENCE), "An idle shop refused work.");
        nanos[i] = System.nanoTime() - start;
      }
      Arrays.sort(nanos);
      perSecond.put(route, route.bottleneck.size * 1e9 / nanos[TIMINGS / 2]);
    }
    return perSecond.get(route);
  }
}
